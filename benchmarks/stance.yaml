# Model-written and model-labelled. No scorer is trained on any of it. Under each claim is a text
# that is strongly for it, then one mildly for it, one mildly against and one strongly against.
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
