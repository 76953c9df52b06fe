# Model-written and model-labelled. No scorer is trained on any of it.

# Settings are chosen on these: the corpus's development topics under other claims (1 where the new
# claim agrees with the corpus's), and informal posts that seldom name their claim.
reworded:
  Gaza: {Israel is right to control what enters Gaza: -1, Palestinians deserve open borders: 1}
  Intelligence: {IQ testing is useful: -1, Schools should stop measuring IQ: 1}
  Payday: {We need stronger consumer lending protections: 1, Short-term lenders do a useful job: -1}
  uniform: {Strict dress codes are good for students: -1, Kids should wear what they like to class: 1}
  zero-tolerance: {Teachers should have discretion in discipline: -1, harsher school discipline: 1}
  cloning: {Genetic science needs firm limits: 1, Scientists should be free to copy people: -1}
  Scientology: {Religious freedom covers even strange sects: -1, anti-cult laws: 1}
informal:
  tighter border security:
    for:
      - "A country that can't say who comes in isn't a country. #BuildTheWall"
      - My grandparents waited in line and did it legally. Why should anyone get to skip?
      - Fentanyl is pouring across and Washington is on vacation.
      - Funny how the people who call fences immoral all live in gated communities.
    against:
      - No human being is illegal. Families belong together.
      - Kids in cages. That is what your "law and order" looks like.
      - Immigrants commit less crime than the natives, but sure, keep panicking.
      - Billions for a wall that a ladder beats, nothing for schools.
  We must act on climate change:
    for:
      - Third "once in a century" flood in ten years. But nothing to see here, right?
      - Our kids will ask what we did when we still had time.
      - Oil companies knew in the seventies and lied. Make them pay.
      - There is no planet B, folks.
    against:
      - Snow in April. Tell me more about global warming lol
      - They said the ice caps would be gone by 2013. Still waiting.
      - Celebrities fly private jets to lecture me about my truck.
      - Green mandates just mean grandma can't afford heat.
  Vaccination should be mandatory:
    for:
      - My niece has leukemia and can't get her shots. She depends on yours.
      - Measles is back because some moms trust Facebook over doctors.
      - Remember polio? Me neither. Thanks, science.
      - Your freedom ends where my kid's lungs begin.
    against:
      - Nobody gets to put a needle in my child without my say.
      - Where there is risk there must be choice.
      - Fired after twenty years as a nurse for refusing one jab. Land of the free.
      - If it's so safe why can't you sue the manufacturer?
  a higher minimum wage:
    for:
      - Nobody who works forty hours should need food stamps.
      - Rent has tripled and my pay has gone up a dollar. Do the math.
      - If you can't afford to pay people enough to live, you don't have a business.
      - Record profits again, and the cashiers are on Medicaid.
    against:
      - Enjoy ordering from a kiosk. That's where your fifteen bucks went.
      - I run a diner on three percent margins. Who do I let go first?
      - Want more money? Learn a skill.
      - Price controls never work, and labor is no exception.
  Health care should be run by the government:
    for:
      - Rationing insulin in the richest country on earth. Shameful.
      - Broke my leg in France, paid twenty euros. We are being robbed.
      - Insurance companies profit by saying no. Cut them out.
      - GoFundMe is not a health plan.
    against:
      - Love the DMV? Then you'll love having them do your surgery.
      - My cousin in Canada waited fourteen months for a scan.
      - Nothing is free. You just want someone else to pay.
      - I like my doctor and my plan. Leave them alone.
  Feminism is good for society:
    for:
      - Same job, same hours, less pay. And you ask why we march.
      - Raising my son to know that no means no.
      - So tired of being told to smile by men who interrupt me all day.
      - Girls can be anything. Pass it on.
    against:
      - They don't want equality, they want special treatment.
      - Funny, no one demands quotas for sewer workers.
      - Being a wife and mother is not oppression, whatever the blue-haired crowd says.
      - Boys are failing school and all we hear is that masculinity is toxic.

# These test the scale. For each claim: strongly for, mildly for, mildly against, strongly against.
graded:
  We need stricter gun control:
    - Children are being slaughtered in classrooms. Ban assault weapons now, no more excuses.
    - A few more background checks wouldn't hurt, even if I'm no fan of new rules.
    - I get the worry about shootings, yet more laws might not change a whole lot.
    - Shall not be infringed! Every gun law is tyranny and I will never hand mine over.
  Abortion should be legal:
    - My body, my choice. Forcing anyone to stay pregnant is barbaric.
    - It makes me uneasy, but early on it should arguably be up to the woman.
    - It's a hard question, and I'd be a bit more comfortable with some more limits on it.
    - Abortion is the murder of innocent babies and must be outlawed everywhere.
  Remote work is good:
    - Working from home changed my life. You couldn't pay me to go back to an office.
    - A day or two at home seems okay for some jobs.
    - Home has its perks, but I get slightly more done at the office.
    - Remote work is a catastrophe that destroys teams and careers.
  We should build more nuclear power plants:
    - Nuclear is the safest, cleanest power we have. Build hundreds, starting today.
    - Reactors are pricey, yet a couple more might be worth a try.
    - I'm not anti-nuclear, but the waste gives me some pause.
    - Chernobyl, Fukushima, what next? Shut every last reactor down.
  The rich should pay higher taxes:
    - Billionaires are looting this country. Tax them until it hurts.
    - A modest increase at the very top could be reasonable.
    - They pay a fair bit already, so I'd hesitate to go higher.
    - Taxation is theft, and punishing success will ruin us all.
  We should have a universal basic income:
    - A guaranteed income would end poverty overnight. It is a moral duty.
    - The pilots look fairly promising, so count me as cautiously interested.
    - Nice idea in theory, though the cost worries me somewhat.
    - Paying people to do nothing is insane and would bankrupt the nation.
  Phones should be banned in schools:
    - Phones are wrecking kids' minds. Lock them all away at the gate.
    - Keeping them in lockers might help a little.
    - They can distract, sure, but a full ban feels like a bit much.
    - Taking my child's phone is outrageous and dangerous. Absolutely not.
  The voting age should be lowered to 16:
    - It is a scandal that sixteen-year-olds work and pay tax with no vote. Fix it now.
    - I wouldn't mind trying it in local elections.
    - Some teens are sharp, but eighteen still feels about right to me.
    - Letting children choose the government is sheer lunacy.
  Cities should build more bike lanes:
    - Protected lanes save lives. Put one on every single street.
    - A few more would be kind of nice, provided parking survives.
    - I like cycling fine, just not sure we need any more of them.
    - Bike lanes are a ridiculous waste that chokes traffic. Rip them out.
  Animal testing should be banned:
    - Torturing animals in labs is evil and has to end completely.
    - Where there are alternatives, phasing it out seems sensible enough.
    - I don't love it, but medicine may need it for a while yet.
    - Without animal research millions would die. A ban would be madness.
