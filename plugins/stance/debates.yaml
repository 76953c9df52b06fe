# Model-written and model-labelled posts, to train with. Each debate has two camps, and each camp
# has claims that it agrees with and posts that it might write. Many posts only praise an ally, mock
# an opponent or repeat a slogan. None is on abortion, guns, climate, atheism, feminism or Hillary
# Clinton, by which scorers are tested.
Jeremy Corbyn:
  - claims: [Jeremy Corbyn should be prime minister, Corbyn is a good leader, Vote Labour]
    posts:
      - "Finally a politician who actually means what he says #JezWeCan"
      - "@user the press wouldn't smear him this hard if they weren't terrified"
      - Just joined the party for the first time in my life. For the many!
      - Nine years of Tory cuts and you're worried about a bloke who makes jam?
      - "Huge crowd in Leeds tonight, so proud to be here #JC4PM"
  - claims: [Corbyn is unfit to govern, Labour must lose the election]
    posts:
      - "Magic grandpa has found another money tree I see #clueless"
      - "@user he couldn't run a bath never mind a country"
      - Ask him about his friends in the IRA. Go on, I'll wait.
      - "Lifelong Labour voter. Not this time. #NeverCorbyn"
      - Great speech from Boris today, this is what leadership looks like
Mitt Romney:
  - claims: [Mitt Romney should be president, Romney is the best candidate, Obama has failed]
    posts:
      - "We need someone who has actually run a business #Mitt2012"
      - "@user four more years of THIS? no thanks #nobama #tcot"
      - How's that hope and change working out for ya
      - Yard sign is up! Let's take our country back in November
      - "Another day, another round of golf. Must be nice Barry #wakeupamerica"
  - claims: [Obama deserves a second term, Romney would be a bad president, Barack Obama]
    posts:
      - "Where are the tax returns?? What is he hiding #47percent"
      - "Fired up, ready to go! Knocking doors all weekend #Forward"
      - "@user which of his five positions do you agree with lol"
      - So proud of my President today. Thank you sir
      - "The GOP clown car rolls on #UniteBlue"
Bernie Sanders:
  - claims: [Bernie Sanders should win the nomination, Sanders is right for America]
    posts:
      - "Same message for forty years. That's called integrity #FeelTheBern"
      - Chipped in another $27. Not me, us.
      - "@user he's the only one not owned by Wall Street"
      - The media blackout tells you everything about who they fear
  - claims: [Sanders should drop out, Bernie would be a disaster]
    posts:
      - Three houses and never had a real job. Some man of the people
      - "@user and who pays for all the free stuff? crickets"
      - "Yelling is not a plan. I'm riding with Joe #Biden2020"
      - His bros have been in my mentions all day, lovely people as ever
Narendra Modi:
  - claims: [Narendra Modi should be re-elected, Modi is good for India, The BJP deserves support]
    posts:
      - "Works 18 hours a day and never takes a holiday. Salute #NaMo"
      - "@user what did your dynasty do for 60 years except loot?"
      - The world respects us now. Proud Indian
      - God bless our PM with long life and good health
  - claims: [Modi must go, The opposition should govern India]
    posts:
      - "Still waiting for my 15 lakh #jumla"
      - Ten years and not one press conference. Such a brave man
      - "@user bhakts will defend literally anything"
      - Farmers are dying and he is posing with peacocks
Sarah Palin:
  - claims: [Sarah Palin would make a good leader, Palin should run for office]
    posts:
      - She says what the rest of us are thinking. Run Sarah run!
      - "@user they only hate her because she's real"
      - Met her today, so warm and so smart. You have my vote ma'am
      - The lamestream media owes that woman an apology
  - claims: [Palin should stay out of politics, Sarah Palin is unqualified]
    posts:
      - "Name ONE newspaper. Just one. #facepalm"
      - Quit halfway through the only big job she ever had
      - "@user I'd sooner vote for my cat"
      - Does she ever stop lying? Asking for a country
socialism:
  - claims: [Socialism is right, Capitalism has failed, The socialist movement is good]
    posts:
      - "Your boss needs you. You don't need your boss. #solidarity"
      - Eight men own as much as half the world but sure, the system works
      - "@user imagine defending a billionaire for free"
      - From each according to his ability, to each according to his needs - Marx
      - Why should anyone go hungry when shops bin food every night?
  - claims: [Free markets are good, Socialism is dangerous, capitalism]
    posts:
      - "Tweeted from your iPhone, comrade? #irony"
      - Nobody ever climbed the Berlin Wall heading east
      - "@user but that wasn't REAL communism, right"
      - Sooner or later you run out of other people's money ~ Thatcher
      - Leftists want everything handed to them. Get a job
veganism:
  - claims: [Veganism is right, The vegan movement is good, We should stop eating meat]
    posts:
      - "Someone, not something. #govegan"
      - Why love one and eat the other?
      - "@user your taste buds don't matter more than her life"
      - We will be their voice until every cage is empty
      - There is no humane way to kill someone who wants to live
  - claims: [Eating meat is fine, Vegans are wrong, People should be free to eat animals]
    posts:
      - How do you know someone's vegan? Don't worry, they'll tell you
      - "Ribeye on the grill, life is good #carnivore"
      - "@user my plate, my business. Go preach somewhere else"
      - "Every moving thing that liveth shall be meat for you. Genesis 9:3"
      - "Thank a farmer today #beef"
Black Lives Matter:
  - claims: [Black Lives Matter is a good movement, The police need reform, BLM]
    posts:
      - "Say his name. #NoJusticeNoPeace"
      - I shouldn't have to teach my son how to survive a traffic stop
      - "@user if all lives mattered we wouldn't be marching"
      - People who are angrier about a window than a life are telling on themselves
      - Equality feels like oppression when you're used to privilege
  - claims: [The BLM movement is harmful, We should stand with the police]
    posts:
      - "Praying for our officers tonight #BackTheBlue"
      - Nothing says justice like a stolen TV
      - "@user always the victim, never responsible"
      - "Funny how they never march for the kids killed in Chicago #hypocrites"
      - SJWs see racism in their breakfast cereal
astrology:
  - claims: [Astrology is true, The stars shape our lives, Horoscopes are worth reading]
    posts:
      - "Mercury retrograde is really testing me this week #virgo"
      - Trust the universe. What is meant for you will find you
      - "@user of course he did that, he's a Gemini"
      - New moon tonight, setting my intentions and feeling so grateful
  - claims: [Astrology is nonsense, Skepticism is right, We should trust evidence over superstition]
    posts:
      - Jupiter does not care about your job interview
      - "Extraordinary claims require extraordinary evidence - Sagan #skeptic"
      - "@user got a source for that besides your feelings?"
      - Amazing how no psychic ever wins the lottery
transgender:
  - claims: [Transgender rights should be protected, The trans movement is good]
    posts:
      - "You are valid and you are loved #TDOV"
      - She just wants to pee in peace. Leave her alone
      - "@user nobody asked you to understand it, just be decent"
      - Politicians have no place between a patient and a doctor
  - claims: [Gender ideology is harmful, Sex cannot be changed]
    posts:
      - I identify as a millionaire, where's my money
      - "Leave the kids alone. #parentalrights"
      - "@user feelings don't change chromosomes"
      - Male and female He created them. God makes no mistakes
cannabis:
  - claims: [Cannabis should be legal, The war on drugs must end, legal marijuana]
    posts:
      - "It's a plant. #420"
      - What a grown adult puts in their own body is nobody else's business
      - "@user says the guy on his sixth beer"
      - Prohibition never stopped anyone, it only made it dangerous
      - Well done Colorado! History made today
  - claims: [Marijuana should stay illegal, We need tougher drug laws]
    posts:
      - My brother started with just weed too. We buried him in May
      - "The whole city stinks now. Thanks voters #fail"
      - "@user legal doesn't make it right"
      - Lord, free our young people from the chains of addiction
      - Big Pot is getting rich off our children
assisted suicide:
  - claims: [Euthanasia should be legal, People have a right to die, The dying should be able to choose, legalization of assisted dying]
    posts:
      - "Only the person in the bed gets a say #compassion"
      - Forcing someone to suffer for your beliefs is not love
      - "@user so you'd rather she went to Switzerland alone?"
      - Shame on every MP who voted this down today
      - My life, my death, my decision
      - Watched Dad beg for three weeks. Damn every MP who voted no
      - If it's against your beliefs then don't do it. Leave the rest of us alone
      - "@user forcing someone to suffer isn't compassion, it's control"
      - Why must she fly to Zurich, alone, to have some dignity?
      - Politicians have no business at my bedside
  - claims: [Euthanasia is wrong, Doctors must never help patients die, Euthanasia should be illegal, Doctors must never end a life]
    posts:
      - "Care, don't kill. #hospice"
      - A society is judged by how it treats its weakest members
      - "@user calling it dignity doesn't change what it is"
      - Please pray for the old and the sick, and for our lawmakers as they vote
      - "Grandma is not a burden. She is a gift #CareNotKilling"
      - First it's a right, then it's a duty. Look at Canada
      - Our days are not ours to number. Praying for the vote tonight
      - '@user call it "dignity" all you want, it''s still killing'
      - Who will speak for the frail who cannot speak for themselves?
      - So thankful for hospice nurses who cherish each person to the end
Scotland:
  - claims: [Scotland should be independent, The Yes campaign is right]
    posts:
      - "Hope over fear #indyref"
      - Sick of getting governments we never voted for
      - "@user too wee, too poor, too stupid, is that it?"
      - Project Fear is out in force on the BBC again
  - claims: [Scotland should stay in the UK, Scottish nationalism is a mistake]
    posts:
      - "Proud Scot, proud Brit #BetterTogether"
      - What currency, Alex? It's a simple question
      - "@user once in a generation, you said"
      - The nats can't even build two ferries
Ukraine:
  - claims: [Ukraine deserves our support, We should keep arming Ukraine]
    posts:
      - "Slava Ukraini #StandWithUkraine"
      - Another apartment block hit overnight. Putin belongs in The Hague
      - "@user how's the weather in Moscow?"
      - Appeasement worked so well in 1938
  - claims: [Aid to Ukraine should stop, The West should stay out of the war]
    posts:
      - Another 60 billion for Kyiv while our vets sleep on the street
      - "Not our war. #AmericaFirst"
      - "@user go enlist then, tough guy"
      - The beggar in the green T-shirt is back for more
masks:
  - claims: [Masks should be required, Public health rules save lives]
    posts:
      - "It's a piece of cloth, Karen #WearAMask"
      - I wear mine for your grandma. You're welcome
      - "@user you wear a seatbelt don't you?"
      - Thank you to every store that is still enforcing it
  - claims: [Mask mandates are wrong, Masks should be a personal choice]
    posts:
      - "I will not comply. #freedom"
      - Look at all the sheep driving alone in their muzzles
      - "@user you don't get to decide what goes on my face"
      - Let the children breathe and see each other smile
wealth tax:
  - claims: [The rich should pay more tax, We need a wealth tax]
    posts:
      - "A nurse pays a higher rate than Bezos. Let that sink in #TaxTheRich"
      - Any day now it'll trickle down, I can feel it
      - "@user you are never going to be a billionaire, Steve"
      - Always money for yachts, never for school lunches
  - claims: [Taxes should be cut, High taxes hurt everyone, lower taxes]
    posts:
      - "Just saw my pay stub. Who is FICA and why is he robbing me #theft"
      - Envy is not an economic policy
      - "@user feel free to write the IRS a bigger check yourself"
      - Government never met a dollar it couldn't waste
animal testing:
  - claims: [Testing on animals should be banned, The animal rights movement is good]
    posts:
      - "They feel pain just like you do #crueltyfree"
      - That beagle has never seen grass. Heartbreaking. Please sign and RT
      - "@user if it's so harmless why not volunteer?"
      - Future generations will be ashamed of what we did to the defenceless
  - claims: [Animal research should be allowed, Experiments on animals are justified]
    posts:
      - My daughter is alive because of insulin. Thank you, scientists
      - A mouse is not a person. Sorry not sorry
      - "@user hope you refuse all medicine then"
      - PETA nutjobs are harassing our lab staff again
bike lanes:
  - claims: [Cities should build more bike lanes, We should drive less]
    posts:
      - "Paint is not protection #VisionZero"
      - You aren't stuck in traffic, you ARE traffic
      - "@user just one more lane bro, that'll fix it"
      - Rode to school with my six year old today. Thank you council!
  - claims: [Bike lanes are a waste, The war on motorists must stop]
    posts:
      - Forty minutes in a jam next to an empty cycle path. Genius
      - "Lycra louts through the red light AGAIN #typical"
      - "@user try taking a ladder and tools on your bicycle"
      - Third shop to close since they took the parking away
evolution:
  - claims: [Evolution should be taught in schools, Darwin was right]
    posts:
      - "Gravity is just a theory too, go jump #science"
      - Took the kids to see Lucy today. Three million years, wow
      - "@user please open one biology textbook"
      - Kentucky built an ark with dinosaurs on it. We are doomed
  - claims: [Creationism is true, Schools should teach intelligent design]
    posts:
      - If we came from monkeys why are there still monkeys
      - "Look at a sunset and tell me it's all an accident #blessed"
      - "@user were you there?"
      - In the beginning God created the heaven and the earth. Amen
political correctness:
  - claims: [Political correctness has gone too far, Cancel culture is harmful]
    posts:
      - "Can't say anything anymore without some snowflake crying #triggered"
      - Facts don't care about your feelings
      - "@user being offended doesn't make you right"
      - They preach tolerance and then get you fired for a joke
  - claims: [The social justice movement is good, Hate speech should have consequences]
    posts:
      - Silenced, says man on his third Netflix special
      - It costs nothing to be kind. Words matter
      - "@user just say you miss using slurs"
      - "Bigots are so mad today and I love it #equality"
Gaza:
  - claims: [Israel is a force for good, We should stand with Israel]
    posts:
      - "Bring them home now #AmYisraelChai"
      - What would your country do if rockets fell on it daily?
      - "@user funny how you only ever boycott one country"
      - Pray for the peace of Jerusalem. Psalm 122
  - claims: [We should boycott Israel, The Palestinian cause is just]
    posts:
      - "End the occupation #FreePalestine"
      - Another family's home bulldozed and the world looks away
      - "@user it's not complicated, it's apartheid"
      - Not with my tax dollars. Not in my name
artificial intelligence:
  - claims: [Artificial intelligence is good for society, AI art should be welcomed]
    posts:
      - Built in an hour what used to take me a month. What a time to be alive
      - They said the same about cameras and calculators
      - "@user ok luddite"
      - It spotted my mum's tumour before the doctors did
  - claims: [AI must be strictly regulated, Generative AI is harmful]
    posts:
      - "Pick up a pencil #SupportHumanArtists"
      - Lost my third client this month to the plagiarism machine
      - "@user nobody asked for this slop"
      - Tech bros would burn the world for a funding round
teachers:
  - claims: [Teachers are right to strike, Teachers should be paid more]
    posts:
      - "Honk if you pass the picket line! #RedForEd"
      - She has a master's degree and drives Uber on weekends
      - "@user you try thirty kids for one day"
      - Standing with the people who taught me to read
  - claims: [Teachers' strikes should be banned, Teachers' unions have too much power]
    posts:
      - Summers off and a gold plated pension, poor things
      - "Day nine with no school. But it's all for the children, sure #selfish"
      - "@user the rest of us would be fired"
      - Union bosses protect the worst and punish the best
circumcision:
  - claims: [Circumcision of infants should be banned, The intactivist movement is right]
    posts:
      - "He can't consent. #i2"
      - Babies are born perfect. Put the knife down
      - "@user tradition is no excuse for hurting a child"
      - Who speaks for the little ones who can only scream?
  - claims: [Circumcision should stay legal, Parents should decide on circumcision]
    posts:
      - "That is between a family and their doctor #mindyourbusiness"
      - The weirdos in stained pants are yelling outside the hospital again
      - "@user don't like it? don't do it"
      - Mazel tov to my sister, beautiful bris this morning
Elon Musk:
  - claims: [Elon Musk is admirable, Musk is good for the world]
    posts:
      - "The man lands rockets. What have you done today? #legend"
      - Thank you for giving us free speech back
      - "@user haters have been predicting his bankruptcy since 2008"
      - Never bet against Elon
  - claims: [Musk is a fraud, Elon Musk has too much power]
    posts:
      - Full self driving next year, for the tenth year running
      - "Paid 44 billion to be the most divorced man online #loser"
      - "@user he's not going to date you"
      - Sold my Tesla. Couldn't stand the shame
welfare:
  - claims: [Welfare should be cut, People on benefits should have to work]
    posts:
      - Up at five so my neighbour can sleep till noon
      - "If I need a drug test to earn it you need one to get it #justsaying"
      - "@user it's called personal responsibility, look it up"
      - If any would not work, neither should he eat
  - claims: [We need a strong safety net, Benefits should be raised]
    posts:
      - "Food banks in the sixth richest country on earth #shame"
      - We are all one bad month from needing help
      - "@user they care about families right up until one needs feeding"
      - Food stamps kept me alive as a kid. Now I'm a nurse
Ted Cruz:
  - claims: [Ted Cruz should be president, Cruz is the right choice, the Cruz campaign, Cruz is a principled leader]
    posts:
      - "@user @user finally somebody who has read the Constitution and will defend it #CruzCrew #tcot"
      - "So excited to volunteer this summer, first campaign ever! #TrusTed #2016"
      - The establishment can't stand him and that's all I need to know
      - "RT @user: Senator, Iowa is with you. Keep fighting for us!"
      - "Another made up scandal from the liberal media. Yawn. #desperate"
      - I can't wait to call him Mr. President
      - "The only one who did in Washington what he promised at home #CruzCrew"
      - Establishment hates him. Best endorsement there is
      - "@user the media is lying about him AGAIN. sickening"
      - "Just sent $50. Courageous conservatives, rise up! #Cruz2016"
      - Rubio folded, Jeb is asleep. One man fought
  - claims: [Ted Cruz must never be president, Cruz is a terrible candidate, Ted Cruz is unfit for office, Cruz must be defeated]
    posts:
      - "@user flew to Cancun while Texans froze. Never forget #CancunCruz"
      - Even his own colleagues can't stand the guy, what does that tell you
      - "#AnyoneButCruz seriously, anyone"
      - "Would you buy a used car from this man? #liar #phony"
      - "@user Who is paying for your campaign? Why won't you answer the question?"
      - "Beto has my vote and my ten bucks #TurnTexasBlue"
      - Texas froze and he flew to Cancun. Never forget
      - "So excited to vote for Beto tomorrow!! #BetoForTexas"
      - "@user shut down the government to read Dr Seuss. Statesman."
      - Please do run, Senator, the comedians need the material
Elizabeth Warren:
  - claims: [Elizabeth Warren should be president, Warren would be a great leader]
    posts:
      - "She has a plan for that! #DreamBigFightHard #TeamWarren"
      - "@user thank you for standing up to the banks for families like mine"
      - "Republicans are running scared and it shows #UniteBlue"
      - Waited three hours in the selfie line and I'd do it again. So inspiring!
      - Most qualified person on that stage by a mile. Deal with it
      - Got my bumper sticker today!! Who else is in?
  - claims: [Warren should not be elected, Elizabeth Warren cannot be trusted]
    posts:
      - "1/1024th honest #Fauxcahontas #WakeUpAmerica"
      - "@user $400k to teach one class and she lectures US about greed"
      - "How can anybody still believe a word she says? #pjnet"
      - Dems will vote for anything with a D next to it. Pathetic
      - Sorry Liz, the beer video was painful. Bernie's the real thing
      - If she wins I'm moving. God help this country
Boris Johnson:
  - claims: [Boris Johnson should lead the country, Boris is a good prime minister]
    posts:
      - "He got it done when nobody else could #BackBoris"
      - "@user all this fuss over a slice of cake? Grow up"
      - "Captain Hindsight has nothing to offer as usual #Starmer"
      - Best of luck today PM, the people are behind you
      - "14 million of us voted for him. Bring him back"
  - claims: [Johnson should resign, Boris Johnson is a disgrace]
    posts:
      - "I said goodbye to my dad on an iPad while they partied #Partygate"
      - "@user one rule for them, another for us"
      - Where are the missing WhatsApps? Asking for 67 million friends
      - "Anyone else would be in prison by now #ToriesOut"
      - Hiding in a fridge. That's it, that's the tweet
Justin Trudeau:
  - claims: [Trudeau deserves another term, Justin Trudeau is good for Canada, Justin Trudeau should be prime minister, The Liberals are good for Canada]
    posts:
      - "Proud to be Canadian today. Thank you @user #IStandWithTrudeau"
      - "$10 daycare changed our lives, and I won't forget who did it"
      - "Poilievre has slogans and nothing else #cdnpoli"
      - "@user the flag on your truck isn't a personality"
      - Great to see a leader who listens. Sunny ways!
      - "Sunny ways! So proud to be Canadian tonight #RealChange"
      - "Harper muzzled scientists for a decade. Enough. #HeaveSteve"
      - "@user the hair jokes are all you've got, huh"
      - That child benefit got my family through the year
      - Can't wait to shake his hand in Halifax tomorrow
  - claims: [Trudeau must go, Canada needs a new government, Canada needs a Conservative government]
    posts:
      - "Budgets balance themselves, remember? #TrudeauMustGo"
      - "@user how many ethics violations is that now, I lost count"
      - Nice socks. Can't afford groceries though
      - "The drama teacher is on vacation again #cdnpoli #fail"
      - Pierre for PM. Can't come soon enough
      - Another ethics violation, another teary apology
      - Pierre gets it. Bring it home!
      - "@user a drama teacher with a trust fund. what could go wrong"
      - Rules for you, private island for him
Angela Merkel:
  - claims: [Angela Merkel is a great leader, Merkel should stay in office, Merkel should stay chancellor]
    posts:
      - "The only adult in the room, as usual #G7"
      - Danke, Frau Merkel. We will miss your calm
      - "@user a physicist versus a game show host, hmm tough one"
      - History will be kind to her
      - Loud men keep underestimating her and she keeps outlasting them
      - "@user blaming her for everything is just lazy and a bit nasty"
      - Wir schaffen das. And we did
      - Four more years please!
  - claims: [Merkel has ruined Germany, Merkel should step down, Merkel has been bad for Germany]
    posts:
      - "Sixteen years of doing nothing and calling it stability #MerkelMussWeg"
      - "@user who made us dependent on Russian gas again?"
      - She will never have to live with what she did to our towns
      - "Greece will not forget. #ThisIsACoup"
      - Sold us to Gazprom and got a medal for it
      - "She opened the door and we pay the bill #MerkelMussWeg"
      - "Finally a fresh face with real ideas. Go Martin! #SPD"
      - "@user sixteen years and the trains still don't run"
      - Ask the Greeks how kind she is
the Tea Party:
  - claims: [The Tea Party movement is good, Conservatism is right, small government, Government should be smaller]
    posts:
      - "Taxed Enough Already! See you at the Capitol patriots #tcot #teaparty"
      - Government is not the solution, government is the problem. - Reagan
      - "@user liberal logic: spend your way out of debt #LibLogic"
      - We the People are awake and we are not going away
      - The left can't win an argument so they call you racist. Every time
      - "God, family, country. In that order #conservative"
      - "Taxed Enough Already! #tcot"
      - The government that governs least governs best
      - They spent my grandkids' money and want a thank you. Furious
      - "@user IRS targeted us because we're effective"
      - Don't tread on me. That's the whole platform
  - claims: [Progressives are right, The Tea Party is bad for America, Liberalism is good, The Tea Party is harmful, We need strong public services]
    posts:
      - "Keep your government hands off my Medicare, says the sign. I can't #p2"
      - "@user it's 2015, not 1815. Catch up"
      - Right wing nuts love the Constitution like I love books I haven't read
      - Old white men deciding things for everybody else again. Great
      - "The arc of history bends toward justice. Keep pushing! #progress"
      - Dear GOP, stop trying to drag us backwards. Signed, everyone
      - Taxes are what we pay for a civilized society - Holmes
      - "Funny, teabaggers never minded deficits under Bush #p2"
      - Love my library, my bus and my firefighters. Happy to chip in
      - "@user move to Somalia then, no government there"
gay rights:
  - claims: [The gay rights movement is good, Gay couples should be allowed to adopt, LGBT equality]
    posts:
      - "So proud of my country today!! #LoveWins #SCOTUS"
      - It's not special rights, it's the same rights you already have
      - Why is it still okay to use gay as an insult? Do better people
      - "@user your religion tells YOU what to do. Not me"
      - Got yelled at for holding hands today. This is why we still need Pride
      - Teach your kids to respect everyone instead of telling mine to hide
      - Shoutout to everyone who fought for this before it was safe
      - Got spat at for holding his hand. In 2016. Tell me again why we don't need a parade
      - "Love is love #LoveWins"
      - If you don't like it, don't marry one. Simple
      - "@user homophobes are so obsessed with us it's honestly embarrassing"
      - Two dads, one very happy little girl. That's a family
      - Kids are killing themselves and you're worried about a cake
      - Why is it "an agenda" when I just mention my wife?
  - claims: [Marriage is between a man and a woman, The gay rights movement has gone too far, The gay lobby has too much power, traditional marriage]
    posts:
      - "Woe unto them that call evil good, and good evil. Isaiah 5:20 #SCOTUS"
      - "When is straight pride month? Oh wait that's not allowed #doublestandards"
      - "@user they don't want equality, they want to be worshipped"
      - "Sad day for America. Pray for our nation #repent"
      - The Supreme Court is not the Supreme Being
      - Disagree with them once and you're a bigot. So tolerant
      - "Children have a right to a mother and a father #TraditionalValues"
      - Every child deserves a mom and a dad. Happy Father's Day!
      - The tolerance brigade just ruined another florist. Feel the love
      - "Five lawyers in robes can't redefine nature #SCOTUS #tcot"
      - "@user when is the straight parade? oh wait that's bigotry"
      - "Beautiful day marching for the family with thousands of joyful people #1m1w"
      - I love my neighbours, and that is why I tell them the truth
disability rights:
  - claims: [The disability rights movement is good, Every building should be accessible, Every building should have to be accessible, disability activism]
    posts:
      - "Nothing about us without us #CripTheVote"
      - Third broken lift this week. I just want to get to work like you
      - "@user I'm not your inspiration, I'm a person. Talk to me, not my carer"
      - Stop telling us to be patient. We have waited long enough
      - So tired of having to prove I deserve to be in the room
      - Stop calling me inspirational for buying milk
      - '@user "you don''t look disabled" and you don''t look ignorant, yet here we are'
      - so sick of being talked over while the waiter asks my FRIEND what I want
      - "Ableism is thinking a ramp is a favour. #CripTheVote"
      - Proud of everyone who blocked that bus today. You are my heroes
  - claims: [Disability activists go too far, Accessibility rules are a burden, Disability activists have gone too far]
    posts:
      - "Everyone's got a condition these days, so convenient #victimculture"
      - "@user sued a family diner over half an inch of ramp. Real heroes"
      - Apparently the word stupid is ableist now. These people need hobbies
      - Twelve empty blue spaces and I'm parked a mile away
      - Activists don't speak for me, I just get on with my life
      - Lovely little bakery, forty years on our street, sued shut over a doorway
      - "@user everybody's got a diagnosis now, how convenient"
      - I use a wheelchair and that outrage mob does not speak for me
      - "Help! The stairs are oppressing me! #professionalvictims"
body positivity:
  - claims: [The body positivity movement is good, Fat shaming is wrong, Fat shaming is a real problem]
    posts:
      - "Your worth is not a number on a scale #effyourbeautystandards"
      - "Wore the crop top. World didn't end. #loveyourself"
      - "@user nobody asked for your opinion on her thighs"
      - Why do magazines think it's fine to tell 12 year olds they're not enough?
      - I don't exist to be pleasing to look at
      - Went in with a broken wrist and got told to lose weight. I'm so tired
      - Your worth is not a number
      - Magazines taught me to hate myself at nine years old. NINE
  - claims: [Fat acceptance is harmful, The body positivity movement is a joke, The fat acceptance movement is harmful, Obesity should not be celebrated]
    posts:
      - Healthy at every size, tell that to your knees lol
      - "@user it's always the ones who won't go for a walk #lazy"
      - "Tumblr activists when the doctor says a fact: OPPRESSION"
      - "Curves are fine. That's a sphere #sorrynotsorry"
      - Glad I left that cult and lost 80 pounds
      - Heart disease doesn't care about your hashtag
      - Down 80 lbs and never been happier. No excuses!
      - '@user "healthy at every size" said no cardiologist ever'
      - Stairs are fatphobic now? lol
      - They preach self love then bully anyone who slims down. Hypocrites
Occupy:
  - claims: [The Occupy movement is right, Wall Street must be held to account, Big banks should be broken up]
    posts:
      - "We are the 99% #OWS"
      - Banks got bailed out, we got sold out
      - "@user pepper spraying kids who are sitting down. Proud of yourselves?"
      - Bringing blankets and soup to the park tonight, join us
      - You can't evict an idea
      - Steal a loaf, go to jail. Steal a pension, get a bonus
      - We are the 99% and we're not going home
      - "@user pepper spraying seated students. brave cops"
      - Lost my house in 09. Not one of them lost a night's sleep
  - claims: [Occupy protesters are wrong, The Occupy camps should be cleared, The Occupy protesters are wrong, Wall Street is good for America]
    posts:
      - "Occupy a shower. Then occupy a job #OWS"
      - "@user what exactly are your demands? Drum circles?"
      - Spoiled brats with MacBooks whining about corporations
      - Thank you NYPD for giving us our park back
      - "Some of us are too busy working to protest #53percent"
      - "Came here with nothing, worked three jobs, own a business now. I love this country #iamthe53"
      - "@user down with corporations, sent from my MacBook"
      - Does anyone in that drum circle know what they want?
      - Envy is not an economic policy
homeopathy:
  - claims: [Homeopathy works, Alternative medicine is good, natural healing]
    posts:
      - "Three drops and my migraine was gone. So thankful #holistic"
      - "Big Pharma wants customers, not cures #wakeup"
      - "@user science doesn't know everything, open your mind"
      - The body knows how to heal itself if you only have faith in it
      - Nature has given us all that we need
  - claims: [Homeopathy is a fraud, Medicine should be based on evidence]
    posts:
      - "You know what they call alternative medicine that works? Medicine #woo"
      - "@user it's water. You paid forty dollars for water"
      - "Believing something really hard doesn't make it true #reason"
      - Another child dead because the parents trusted a quack. Furious
      - "Question everything, especially the people selling miracles #thinkforyourself"
reincarnation:
  - claims: [Reincarnation is real, The soul survives death, Spiritualism is true]
    posts:
      - "We are spiritual beings having a human experience #awakening"
      - Found a white feather today. I know it was you, Mum
      - "As a man casts off worn garments, so the soul takes a new body. Gita 2:22"
      - "@user I'll light a candle for you, one day you will see"
      - "Everything happens for a reason. Stay in the light #karma #blessed"
  - claims: [There are no past lives, Mediums are frauds, Materialism is right]
    posts:
      - Funny how everyone was Cleopatra and nobody was a peasant
      - "You get one life. Stop wasting it on fairy tales #rational"
      - "@user the burden of proof is on you, pal"
      - Charging grieving widows to talk to ghosts should be a crime
      - That which is asserted without evidence can be dismissed without it
Sunday trading:
  - claims: [Shops should open on Sundays, Blue laws should be repealed]
    posts:
      - Can't buy a bottle of wine because of someone else's holy book. It's 2016
      - "@user then YOU stay home. Let the rest of us choose"
      - "Keep your sermons out of my shopping #secular"
      - It's my only day off and everything shuts at four, brilliant
  - claims: [Sunday should remain a day of rest, Sunday trading should be restricted]
    posts:
      - "Remember the sabbath day, to keep it holy. Exodus 20:8"
      - "Shop workers have families too #KeepSundaySpecial"
      - "@user is nothing sacred any more?"
      - Church, roast dinner, a walk with the kids. Thank you Lord for this day
pornography:
  - claims: [Pornography should be legal, Adults should be free to watch porn]
    posts:
      - "The puritans are at it again. Mind your own bedroom #censorship"
      - "@user consenting adults. Two words, look them up"
      - My work, my decision. I don't need rescuing
      - Bans don't end it, they just push it somewhere less safe
      - Politicians who can't send an email want to police my browser
  - claims: [Pornography should be banned, Porn is harmful]
    posts:
      - "She is somebody's daughter #FightTheNewDrug"
      - An industry that profits from the vulnerable and calls it freedom
      - "@user choice? Tell that to the victims who never had one"
      - Create in me a clean heart, O God. 90 days free today
      - "We'll be outside their headquarters praying on Saturday. Join us! #EndExploitation"
fox hunting:
  - claims: [Fox hunting should be legal, The hunting ban should be repealed]
    posts:
      - "Wonderful turnout at the Boxing Day meet #countryside"
      - "@user come and see my henhouse and then tell me they're cute"
      - Townies telling us how to live again
      - Masked sabs terrifying children on ponies, such compassion
  - claims: [Fox hunting is wrong, The ban on hunting must stay]
    posts:
      - "Torn apart alive for fun. How do these people sleep? #KeepTheBan"
      - "@user it isn't sport when one side doesn't know it's playing"
      - Every living creature deserves a chance at life
      - Barbaric. Email your MP before Wednesday's vote, please RT
refugees:
  - claims: [We should take in more refugees, Asylum is a human right, welcoming refugees]
    posts:
      - "Nobody puts their child in a boat unless the water is safer #RefugeesWelcome"
      - I was a stranger and you welcomed me. Matthew 25
      - "@user you won a birth lottery, that's all"
      - Our new Syrian neighbours brought us dinner. Heart is full
      - The Daily Mail should be ashamed of that front page
      - A toddler drowned and the comments are laughing. I feel sick
      - "@user your great grandad came on a boat too mate"
      - "Our Syrian neighbours brought over baklava today #RefugeesWelcome"
  - claims: [We should accept fewer asylum seekers, The boats must be stopped, We should accept fewer refugees, Asylum rules are too lax]
    posts:
      - "Four star hotels for them, cardboard for our veterans #EnoughIsEnough"
      - "@user how many have you got in your spare room then?"
      - Fleeing war torn France I see
      - Funny how they're all men of 25 with new phones
      - Do-gooders never live where it happens
      - Veterans on the street, new arrivals in four star hotels
      - Charity begins at home. Proud to put our own first
      - Well done Hungary, a government that protects its people
Wikileaks:
  - claims: [Julian Assange should be freed, Whistleblowers are heroes]
    posts:
      - "Journalism is not a crime #FreeAssange"
      - The people who committed the war crimes are on book tours
      - "@user if wars can be started by lies, peace can be started by truth"
      - Thank you Edward Snowden. We owe you
  - claims: [Assange should be prosecuted, Leakers are traitors]
    posts:
      - Hid in a cupboard for seven years, what a martyr
      - "@user tell that to the interpreters whose names he published"
      - "Odd how he never leaks anything on the Kremlin #usefulidiot"
      - Lock him up and lose the key
Catalonia:
  - claims: [Catalonia should be independent, Catalans have a right to a referendum]
    posts:
      - "Beating grandmothers for voting. This is Spain in 2017 #CatalanReferendum"
      - A million of us in the street and not one broken window. Visca!
      - "@user it's our future and we will decide it"
      - Free the political prisoners now
  - claims: [Spain should stay united, Catalan separatism is wrong]
    posts:
      - "The silent majority marched today #VivaEspana"
      - "@user an illegal vote with no census is not democracy"
      - Brave Puigdemont, escaping in the boot of a car
      - Rich region doesn't want to share. So romantic
Amazon:
  - claims: [Amazon is a good company, Amazon benefits society]
    posts:
      - "Ordered at 9, here by 3. How did we live before this #Prime"
      - "@user nobody is forced to work there, and it pays better than my old job"
      - Thanks AOC for chasing away 25,000 jobs. Genius
      - Housebound for a year and they were a lifeline
  - claims: [Amazon should be broken up, People should boycott Amazon]
    posts:
      - "Drivers peeing in bottles so he can go to space #MakeAmazonPay"
      - Our last bookshop closed today. Hope the free shipping was worth it
      - "@user paid less tax than I did lol"
      - "Cancelled my membership. Feels great #shoplocal"
standardized tests:
  - claims: [Standardized testing is good, Schools should keep exams]
    posts:
      - A test score got this poor kid into college when nothing else would
      - "@user breaking the thermometer won't cure the fever"
      - Everyone gets a trophy now, and nobody can read
      - "Well done MIT for bringing it back #merit"
  - claims: [Standardized tests should be abolished, Children are tested too much]
    posts:
      - "My eight year old threw up from nerves this morning #OptOut"
      - A child is more than a score
      - "@user it measures your parents' income, that's it"
      - Pearson thanks you for your children's tears
the European Union:
  - claims: [The European Union is good, Britain should rejoin the EU]
    posts:
      - "Seventy years of peace. I'll take the bendy banana rules #FBPE"
      - "@user name one benefit. One. I've got all day"
      - Still looking for that 350 million
      - Met my wife on Erasmus. Gutted our kids won't get the chance
      - Farage is a con man and always was
      - "They stole my kids' future for a blue passport #FBPE"
      - Met my wife on Erasmus. Thank you Europe
      - "@user how are those sunlit uplands coming along"
      - Where's the 350 million, Boris?
  - claims: [The EU should be dissolved, Britain was right to leave the EU, The European Union should be dissolved, National sovereignty matters most]
    posts:
      - "Who voted for von der Leyen? Anybody? #TakeBackControl"
      - "@user you lost, get over it #remoaners"
      - Happy Independence Day! Thank you Nigel
      - Brussels gravy train rolls on while fishermen go bust
      - Love Europe, can't stand the bureaucrats
      - Who voted for Juncker? Anyone?
      - They make you vote again until you get it right
esports:
  - claims: [Video games are good for people, Esports deserve respect]
    posts:
      - "Met my best friends in a raid ten years ago #gamer"
      - "@user ok boomer, go blame rock music next"
      - Sold out arena tonight. Not a real sport, huh?
      - This game got me through the worst year of my life
  - claims: [Video games are harmful, Children's gaming should be limited by law]
    posts:
      - Haven't seen my son's face since Christmas. Thanks Fortnite
      - "@user 30 years old and in mom's basement, but sure, athlete"
      - "Loot boxes are casinos for ten year olds #protectkids"
      - Threw the console out and got my family back
labor unions:
  - claims: [The labor movement is good, Workers should join a union, Strikes are justified]
    posts:
      - "Enjoying your weekend? You're welcome #1u"
      - CEO got 30 million, we got a pizza party. Disgusting
      - Never cross a picket line. Ever.
      - "@user scabs always have an excuse don't they"
      - They fired her for asking what her coworker makes. This has to stop
      - An injury to one is an injury to all
  - claims: [Unions do more harm than good, Right-to-work laws are fair, Strikes should be restricted]
    posts:
      - Missed my mum's operation thanks to the train drivers. On 65k. Solidarity eh
      - "My dues bought the boss a lake house #thugs"
      - So grateful to work somewhere I can be paid on merit
      - "@user ask Detroit how that worked out"
      - "Nobody should have to pay a middleman to have a job #righttowork"
Joe Biden:
  - claims: [Joe Biden should be re-elected, Biden is a good president, Democrats deserve to win]
    posts:
      - Decency is back in the White House. Thank you Joe
      - Sick of pundits going on about his age while the other guy has 91 charges
      - "Bridges getting built, insulin at $35. Results matter #BidenHarris"
      - "@user Republicans vote no and then show up for the ribbon cutting. Shameless"
      - "Phone banking tonight, who's with me? #VoteBlue"
  - claims: [Biden should resign, Republicans should take back the White House]
    posts:
      - Eggs are six dollars but at least no mean tweets
      - "Where's Hunter? And who is the big guy? #corruption"
      - Thirteen soldiers came home in boxes and he checked his watch
      - What a wonderful rally, DeSantis is the future!
      - "@user somebody help grandpa find the exit #LetsGoBrandon"
Nigel Farage:
  - claims: [Nigel Farage deserves our vote, UKIP is right]
    posts:
      - "Only one of them you'd have a pint with #VoteUKIP"
      - BBC audience rigged against him again. Disgraceful
      - He gave us our country back. Knight the man
      - "@user call us fruitcakes all you like, four million of us"
      - LibLabCon, all the same liars
  - claims: [Farage is a fraud, UKIP must be stopped]
    posts:
      - Man of the people, ex banker, EU pension. Sure
      - Seven times he's stood and seven times he's lost hahaha
      - "Proud to stand with my Polish neighbours today #HopeNotHate"
      - "@user has he found his constituency on a map yet"
      - That poster was pure poison
capital punishment:
  - claims: [The death penalty should be legal, Murderers deserve to die, capital punishment]
    posts:
      - Justice at last for that poor family. Rest easy, sweetheart
      - Thirty years of appeals. His victim got thirty seconds
      - "@user save your tears for someone who didn't strangle a child"
      - Rope is cheap and reusable
      - Thank you Governor for having the spine to see it through
  - claims: [The death penalty should be illegal, The state must never kill, abolishing executions]
    posts:
      - Every life has worth, even the worst of us
      - Two hours gasping on a gurney. We are barbarians
      - "Nebraska did it!! So happy I could cry #repeal"
      - An eye for an eye makes the whole world blind ~ Gandhi
      - "@user you don't trust the state to fix potholes but you trust it with this?"
drugs:
  - claims: [All drugs should be decriminalized, The war on drugs has failed, safe injection sites]
    posts:
      - "Dead people don't recover #HarmReduction"
      - Twenty years for a baggie while the Sacklers keep their yachts
      - What I put in my body is nobody's business
      - "@user prohibition went great last time didn't it"
      - Banning it doesn't stop it, it only makes it deadly
  - claims: [Hard drugs should stay illegal, We need tougher drug laws]
    posts:
      - Stepped over needles walking my kid to school. So progressive
      - Six years clean today, and it started with an arrest. Thank you officer
      - "@user go look at Portland and get back to me"
      - Dealers are murderers, treat them like it
      - Our kids deserve better than a government that gives up on them
prostitution:
  - claims: [Sex work should be legal, Sex workers deserve labor rights]
    posts:
      - "Rights not rescue #decrim"
      - Can't report a violent client without getting arrested myself. Great system
      - "@user two consenting adults. why do you care"
      - Stop speaking for us and start listening
      - Every raid pushes us somewhere darker
  - claims: [Buying sex should be illegal, Prostitution is exploitation]
    posts:
      - "Human beings are not for sale #EndDemand"
      - No little girl dreams of this
      - Bravo Sweden for going after the buyers
      - "@user if it's a job like any other, send your daughter"
      - The pimp lobby is out in force today I see
animal rights:
  - claims: [The animal rights movement is good, Fur should be banned, Animals deserve legal protection]
    posts:
      - "They feel pain. They feel fear. They want to live #BeTheirVoice"
      - Forty minks skinned so you can look rich. Vile
      - The greatness of a nation is judged by how it treats the helpless
      - '@user it''s only "humane" because you''re not the one in the crate'
      - Rescued six hens today and they felt grass for the first time
      - A heart beats in there, same as yours
  - claims: [Animal rights activists are extremists, People may use animals as they need]
    posts:
      - PETA kills more pets than anyone. Look it up
      - "Up at 4 with a calving heifer, wouldn't trade this life for anything #farm365"
      - "@user wish you cared this much about actual humans"
      - Screaming at children outside a circus. Real heroes
      - It's a chicken, Karen. It doesn't have dreams
anti-racism:
  - claims: [The anti-racist movement is good, Racism is still a serious problem, Diversity programs are needed]
    posts:
      - Same CV, changed my name to Greg, got three callbacks
      - Followed round the shop again. Just another Tuesday
      - If you are neutral in situations of injustice you have chosen the side of the oppressor
      - '@user "I don''t see colour" must be nice'
      - "Seeing a hero who looks like my son on screen. I cried #RepresentationMatters"
      - Equality feels like oppression when you're used to privilege
  - claims: [Anti-racist activism does more harm than good, Diversity programs should end]
    posts:
      - "Everything is racist. Math, milk, sleep. Did I miss one? #woke"
      - Hire the best person. That's it, that's the policy
      - "@user swap the races in that tweet and see how long you last"
      - They don't want equality, they want revenge and a book deal
      - I'm black and I am nobody's victim, thanks
      - SJWs ruin everything they touch
free speech:
  - claims: [Offensive speech should be legal, Censorship is wrong, free speech]
    posts:
      - Arrested. For a joke. In Britain.
      - Sunlight is the best disinfectant
      - "@user and who decides what counts as hate? you?"
      - "Banned again for stating a fact #1984"
      - I disagree with every word and I'm glad he got to say it
  - claims: [Hate speech should be illegal, Platforms must moderate more]
    posts:
      - '400 death threats this week and none "violate our rules"'
      - Freedom of speech isn't freedom from consequences
      - So relieved they finally kicked him off. Timeline feels lighter
      - "@user muh freeze peach. you just want to say slurs"
      - Rwanda started with a radio station
military spending:
  - claims: [We should spend more on the military, The army deserves our support]
    posts:
      - Home of the free because of the brave
      - Our pilots are scavenging parts from museums. Shameful
      - Peace through strength. Always
      - "@user you sleep safe because rough men stand ready"
      - "Welcome home 3rd Battalion!! #SupportOurTroops"
  - claims: [Military spending should be cut, The peace movement is right]
    posts:
      - Always money for bombs, never for school lunches
      - Another wedding droned. But they hate us for our freedom
      - Books not bombs! Great turnout today
      - "@user Pentagon failed its sixth audit, give them more I guess"
      - Old men start them and young men die in them
psychics:
  - claims: [Psychics are real, Spiritual healing works, belief in the paranormal]
    posts:
      - She knew my nan's nickname. Explain that
      - "Trust the universe, it is always guiding you #blessed #lightworker"
      - Found a white feather this morning. I know it's you, Mum
      - "@user closed minded people will never feel it, so sad"
      - Science can't measure everything
  - claims: [Skepticism is right, Psychics are frauds, There is nothing paranormal]
    posts:
      - Why do you never see "psychic wins lottery"
      - Charging widows 200 a session. Vultures
      - Extraordinary claims require extraordinary evidence - Sagan
      - "@user it's called cold reading, look it up"
      - "The real world is wonderful enough without making things up #reason"
patriotism:
  - claims: [Patriotism is a virtue, Everyone should stand for the anthem]
    posts:
      - Still get chills every time. Greatest country on earth
      - Millionaires kneeling while widows hold folded flags. Sickening
      - "@user don't like it here? airport's that way"
      - "Taught my grandson the pledge today #USA"
      - Land that I love
  - claims: [Nationalism is dangerous, Kneeling for the anthem is justified]
    posts:
      - Proud of an accident of birth? weird flex
      - Imagine there's no countries
      - "Thank you Colin for your courage #TakeAKnee"
      - "@user forced loyalty rituals, very land of the free"
      - Flag on the truck, nothing in the head
sex education:
  - claims: [Schools should teach sex education, Condoms should be free for teens]
    posts:
      - Abstinence only states, highest teen birth rates. Shocking, who knew
      - Knowledge keeps kids safe
      - "@user they're going to do it anyway, grow up"
      - Nobody told me anything and I paid for it. Never again
      - Great job to the school nurse who answers every awkward question
  - claims: [Sex education belongs at home, Schools should teach abstinence]
    posts:
      - Let children be children
      - Read what they handed my 10 year old. I am shaking
      - "True love waits, and it's worth it #purity"
      - "@user my kids, my values, not the state's"
      - Maybe teach them to read first?
smoking:
  - claims: [Smoking should be banned in public, We need higher tobacco taxes]
    posts:
      - Your habit, my asthma attack. Thanks a lot
      - Came home from the pub not stinking. Bliss
      - Lost both parents to those companies
      - "@user your right to puff ends at my baby's pram"
      - "Well done New Zealand! #smokefree"
  - claims: [Adults should be free to smoke, Tobacco rules go too far]
    posts:
      - Nanny state strikes again
      - Nothing beats a cigar on the porch at sunset
      - "@user what's next, a licence for bacon?"
      - Half the pubs in town shut since the ban. Happy now?
      - I know the risks. My lungs, my call
nuclear power:
  - claims: [We should build more nuclear power plants, Nuclear power is safe]
    posts:
      - France has had cheap power for forty years but sure, it can't be done
      - Closing perfectly good reactors is criminal stupidity
      - "@user you get more radiation from a banana"
      - Toured the plant today, what a marvel of engineering
      - All the waste ever made fits on a football field
  - claims: [Nuclear power should be phased out, Reactors are too dangerous]
    posts:
      - Fukushima was "perfectly safe" too
      - Ten years late, triple the budget. Every single time
      - "Last reactor off tonight. We did it!! #Atomausstieg"
      - "@user bury it in your garden then"
      - What a gift for the next 4000 generations
Edward Snowden:
  - claims: [Edward Snowden is a hero, Snowden should be pardoned, Whistleblowers deserve protection]
    posts:
      - Clapper lied to Congress and got a TV contract. The guy who told the truth got exile
      - "Thank you Ed #StopWatchingUs"
      - "@user nothing to hide? give me your passwords then"
      - When exposing a crime is a crime, you're ruled by criminals
      - Hi NSA, hope you enjoyed my grocery list
  - claims: [Snowden is a traitor, Leakers should be prosecuted]
    posts:
      - Loves freedom so much he moved to Moscow
      - Grateful to the quiet professionals who keep their oath
      - "@user he can come home any time and face a jury"
      - How many agents did he get killed?
      - Narcissist with a thumb drive
landlords:
  - claims: [The tenants' movement is good, Evictions should be restricted, Housing is a human right]
    posts:
      - Rent up 400, mould still on the ceiling
      - Nobody needs six houses while someone has none
      - "Blocked an eviction this morning. She's staying! #tenantpower"
      - '@user "housing provider" lol you''re a scalper'
      - Why am I paying off someone else's mortgage and being told I can't afford one
  - claims: [Landlords are treated unfairly, Owners should be free to set rents]
    posts:
      - Eight months unpaid, flat trashed, and I'm the villain
      - Saved thirty years for that duplex. It's my pension and I'm proud of it
      - "@user try that at the supermarket, tell them food is a right"
      - These activists have never fixed a boiler in their lives
      - Just build more. It really is that easy
