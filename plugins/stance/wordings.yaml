# Model-written templates, to train with. `claims` are about a subject, for it and against it.
claims:
  for:
    - We should allow {}
    - We should support {}
    - We should protect {}
    - We need more {}
    - We should keep {}
    - "{} should be legal"
    - "{} should be encouraged"
    - "{} is a good thing"
    - "{} benefits society"
    - "{} is morally acceptable"
    - People have a right to {}
    - I am in favor of {}
    - Restrictions on {} should be loosened
    - A ban on {} is a bad idea
    - We should repeal the laws against {}
    - There is too much regulation of {}
    - The campaign against {} is misguided
  against:
    - We should get rid of {}
    - We should reject {}
    - We need less {}
    - "{} should be illegal"
    - "{} must be stopped"
    - "{} is wrong"
    - "{} is harmful"
    - Society would be better off without {}
    - I am opposed to {}
    - We need tougher laws on {}
    - Restrictions on {} should be tightened
    - A ban on {} is a good idea
    - We should support limits on {}
    - More regulation of {} is needed
    - The government should crack down on {}
    - The campaign against {} deserves support
# A study's topic is often a phrase, and not a sentence.
phrases:
  for: ["{}", "{}", "legalized {}", "the right to {}", "fewer limits on {}"]
  against: ["a ban on {}", "tighter rules on {}", "ending {}", "outlawing {}", "curbs on {}"]
# These deny any sentence.
denials:
  - It is not true that {}
  - It is false that {}
  - It is not the case that {}
  - It is wrong to say that {}
# How much of an argument's stance is left when it is put this way.
tones:
  "Maybe {}, but I'm not sure.": 0.3
  "I could be wrong, but perhaps {}.": 0.35
  "I see both sides. Still, {}, I guess.": 0.3
  "{}. Then again, the other side has a point too.": 0.25
  "{}, though I don't feel strongly about it.": 0.35
  "It's complicated, but I suppose {}.": 0.4
  "Part of me feels that {}.": 0.35
  "To some extent {}, although there are exceptions.": 0.45
  "I have my doubts, but on balance {}.": 0.5
  "I tend to think {}.": 0.6
  "It seems likely that {}.": 0.6
  "For the most part, {}.": 0.65
  "{}. End of story!": 1
  "Wake up, people: {}!": 1
  "There is no doubt whatsoever that {}.": 1
  "@user {} #truth": 1
  "lol how is this even a debate? {}": 1
  "Some say that {}. I have no view either way.": 0
  "They keep telling us that {}. What nonsense.": -0.9
  "\"{}\" Yeah, right. Only a fool believes that.": -0.9
  "People claim that {}, but I'm not quite convinced.": -0.35
# The stance toward a claim of a text that says this of it.
verdicts:
  "I am utterly convinced that {}.": 1
  "{}, and nothing will ever change my mind!": 1
  "I strongly believe {}.": 0.95
  "{}.": 0.85
  "I think {}.": 0.7
  "I mostly agree that {}, with a few reservations.": 0.55
  "Probably {}.": 0.5
  "I somewhat agree that {}.": 0.4
  "I lean slightly toward the view that {}.": 0.25
  "Possibly {}, but it's a close call.": 0.2
  "I can't decide whether {}.": 0
  "There are good arguments for and against the idea that {}.": 0
  "Does anyone know whether {}?": 0
  "I'm a little skeptical that {}.": -0.3
  "I rather doubt that {}, though I'm open to it.": -0.35
  "I don't think {}.": -0.7
  "It is outrageous to suggest that {}. Never!": -1
# An argument that is granted, and then one for the other side, which keeps this much of its stance.
concessions:
  "Granted, {}. But {}.": 0.45
  "While I understand that {}, I still believe {}.": 0.6
  "It's true that {}. However, {}, and that matters a bit more to me.": 0.3
  "On one hand {}. On the other, {}. I'm torn.": 0
  "Opponents say {}. They are dead wrong: {}.": 1
