# Model-written and model-labelled posts, to train with. For a subject: posts by its friends, and
# then by its foes. Like real comments, and unlike a debate corpus, few of them name their claim.
capital punishment:
  - - He tortured three kids and we're supposed to feed him for fifty years?
    - "Some people forfeit their place among us. #JusticeForVictims"
    - All these candles for the killer. Anyone remember the girl's name?
    - Whoever sheds the blood of man, by man shall his blood be shed.
  - - Another man walks off death row after 28 years. Oops, I guess?
    - We kill people to show that killing people is wrong. Makes total sense.
    - "Praying for a stay tonight. #mercy"
    - Funny how no millionaire ever gets the needle.
assisted suicide:
  - - We let our dogs go peacefully but made Dad scream for six weeks.
    - "Whose life is it anyway? #dignity"
    - Keep your religion out of my hospice room.
    - "@user Don't want it? Don't ask for it. Stop deciding for the rest of us."
  - - Disabled people are not burdens. We want help to live.
    - "First, do no harm. #NotDeadYet"
    - So the insurer won't cover her chemo but will cover the pills. How compassionate.
    - Our days are numbered by God and not by a doctor.
same-sex marriage:
  - - "Love is love #equality"
    - Thirty years together and they finally got to say I do. Crying.
    - Man on his fourth wife is very worried about the sanctity of marriage.
    - "@user how exactly does my wedding hurt you?"
  - - Every child deserves a mom and a dad.
    - Five judges can't redefine what God ordained.
    - So now a baker loses his shop for his faith. So much for tolerance.
    - "One man, one woman. #family"
labor unions:
  - - Enjoying your weekend? You know who to thank.
    - "Never cross a picket line. #solidarity"
    - If it didn't work, the boss wouldn't spend millions to stop it.
    - Got my card today. First raise in six years!
  - - Eight hundred a year in dues so some fat cat can golf.
    - Can't fire the worst teacher in the district. Guess why.
    - Ask Detroit how that worked out.
    - "Nobody should have to pay to keep a job #RightToWork"
Brexit:
  - - "Take back control #leave"
    - Nobody I know ever voted for those suits in Brussels.
    - We voted. You lost. Get over it.
    - Where's that recession the experts promised lol
  - - Still waiting for that 350 million a week.
    - "Proud European, today and always #remain"
    - Twelve hours in a queue at Dover. Sunlit uplands!
    - My generation's future, stolen by people who won't live to see it.
voter ID laws:
  - - I need a license to buy cough syrup but not to pick a president?
    - Only cheaters are afraid of showing a card.
    - "One citizen, one ballot #ElectionIntegrity"
    - Apparently it's racist to think everyone can get to the DMV.
  - - My grandma is 91, never drove, and just got turned away at the polls.
    - Thirty cases in a billion ballots. What a crisis.
    - "Jim Crow in a suit and tie #LetThemVote"
    - If you can't win the voters, block them, right?
fracking:
  - - Drill baby drill!
    - Our town was dying before the wells came. Now there are jobs.
    - Protesters drove here in SUVs, by the way.
    - I'd sooner buy gas from Pennsylvania than from Putin.
  - - My neighbor can light his tap water on fire.
    - "Keep it in the ground #WaterIsLife"
    - Oklahoma never had earthquakes. Total coincidence I'm sure.
    - You can't drink money.
rent control:
  - - Landlord wants 40% more for the same moldy flat. Should be a crime.
    - "Housing is a human right #tenants"
    - Won't somebody think of the poor property investors.
    - Teachers can't afford to live in the city they teach in.
  - - Best way to destroy a city, apart from bombing.
    - It's my building. Who are you to set the price?
    - Supply and demand, people. Just build.
    - Great for the lawyer who got his lease in 1985, awful for everyone else.
the monarchy:
  - - God save the King!
    - "Seventy years of duty and never a complaint. Thank you, Ma'am #jubilee"
    - You'd prefer some washed-up politician as president? No thanks.
    - Nobody does pageantry like we do. So proud today.
  - - Food banks everywhere and a man gets a gold hat.
    - "#NotMyKing"
    - Imagine bowing to someone because of who his mum was.
    - Biggest benefit scroungers in the land.
the war in Iraq:
  - - Saddam gassed his own people. The world is better without him.
    - "Freedom isn't free. #SupportOurTroops"
    - Fight them there or fight them here.
    - Look at those purple fingers and tell me it wasn't worth it.
  - - Found those WMDs yet?
    - "No blood for oil #peace"
    - They lied and my brother came home in a box.
    - Mission accomplished, huh.
government surveillance:
  - - Nothing to hide, nothing to fear.
    - Snowden is a traitor and belongs in a cell.
    - You'll be the first to ask why they didn't stop the next attack.
    - Read my emails all you like if it keeps my kids safe.
  - - 1984 was not an instruction manual.
    - "Get a warrant. #privacy"
    - Hi to the agent reading this!
    - Those who trade liberty for safety deserve neither.
homeschooling:
  - - Math done by ten, then the museum. Love our life.
    - They're MY kids, not the state's.
    - "\"But what about socialization?\" You mean the bullying?"
    - Pulled him out last spring and I have my happy boy back.
  - - I was 19 before I heard of evolution. Thanks, Mom.
    - Having given birth doesn't qualify you to teach chemistry.
    - No teacher ever saw the bruises. That was the point.
    - Kids need friends, not a bunker.
zoos:
  - - The kids met a giraffe today and haven't stopped smiling!
    - There would be no condors left without those keepers.
    - "@user the wild you're dreaming of got bulldozed years ago"
    - Renewed our membership. Best money we spend.
  - - Life sentence, no crime committed.
    - "Watch that bear pace and tell me he's happy #EmptyTheCages"
    - They are not ours to stare at.
    - Ah yes, a polar bear in Arizona. Very educational.
affirmative action:
  - - Nobody complains about legacy admissions. Wonder why.
    - Four hundred years' head start and now you want a fair race?
    - "I was given a chance and I made the most of it #DiversityMatters"
    - Talent is everywhere. Opportunity isn't.
  - - Content of their character, remember?
    - My daughter needs 200 more points because she's Asian. Explain that.
    - You don't cure racism with more racism.
    - "Best person for the job. Period. #merit"
defunding the police:
  - - He called for help and they shot him. Send a counselor next time.
    - "Care not cops #BLM"
    - The precinct has a tank. The school has no nurse.
    - A few bad apples, they say, every single week.
  - - "#BackTheBlue"
    - Next time someone breaks in, call a social worker.
    - Murders up 30%. Hope the slogan was worth it.
    - Praying for all who put on the badge tonight.
genetically modified food:
  - - Golden rice could save a million kids from blindness, but you read a blog.
    - Everything you eat has been modified for ten thousand years.
    - "Less spray, more yield on our farm #science"
    - Oh no, DNA in my tomato!
  - - We are not your lab rats, Monsanto.
    - If it's so great why do they fight the labels?
    - "Eat what nature made #organic"
    - Nobody should own a seed.
hunting:
  - - Freezer's full and I know where every bite came from.
    - Opening day with my dad and my son. Blessed.
    - Calls me cruel, orders a cheeseburger.
    - Our licenses pay for the wetlands you hike in.
  - - What a big man, posing with a dead lion.
    - "It's not a sport if the other team doesn't know it's playing #wildlife"
    - She had a fawn waiting for her.
    - Every creature wants to live, same as you.
tariffs:
  - - "Buy American, hire American #MadeInUSA"
    - China has been eating our lunch for thirty years. About time.
    - Cheap TVs weren't worth losing the mill.
    - The furnace is lit again. Thank you!
  - - Guess who pays? Hint, it isn't China.
    - My soybeans are rotting in the bin. So much winning.
    - "It's a tax, folks #FreeTrade"
    - Worked great in 1930.
cancelling student debt:
  - - Borrowed 40k, paid 50k, owe 60k. How is that legal?
    - There's always money when it's the banks.
    - "Education is a right #DebtFree"
    - I suffered so you must too is not an argument.
  - - You signed it, you pay it.
    - Why should a plumber cover your art history degree?
    - I ate ramen for ten years to clear mine. Guess I'm the sucker.
    - Cool, do my mortgage next.
prostitution:
  - - "Rights, not rescue #decrim"
    - Two consenting adults. Mind your business.
    - She couldn't report the attack without being arrested herself.
    - Legal if you film it, a crime if you don't. Okay.
  - - Women are not for sale.
    - No little girl dreams of this.
    - "Survivors are speaking. Will you listen? #EndDemand"
    - So empowering that only the desperate do it.
surrogacy:
  - - After nine years and five losses, our son is here. Thank you, Dana.
    - "I carried for my best friend and I'd do it again #family"
    - She's a grown woman. She can decide.
    - Love makes a family.
  - - Babies are not products to order.
    - Ever see a rich woman carry for a poor one?
    - Taken from the only heartbeat he knows, minutes old.
    - Another celebrity posing in a hospital bed she didn't need.
nuclear weapons:
  - - Ukraine gave theirs up. How did that go?
    - "Peace through strength #deterrence"
    - Eighty years without a world war is no accident.
    - Sure, we go first and Kim will follow. Bless.
  - - "Never again. #Hiroshima"
    - One bad day, one button, everyone you love.
    - Two hundred billion for submarines and nothing for nurses.
    - Nothing says safety like the power to end the world twice.
space exploration:
  - - Watched the booster land and I'm not ashamed to say I cried.
    - The dinosaurs didn't have a rocket program.
    - "Ad astra! #Mars"
    - Complains about NASA, on a phone with GPS.
  - - Flint has no clean water but hey, we found some on Mars.
    - Billionaires' joyrides.
    - Fix this planet first.
    - Ten billion dollars for some nice wallpapers.
the Electoral College:
  - - I don't want LA and New York picking every president.
    - It's a republic. Read a book.
    - The founders knew what they were doing.
    - Lose the game, blame the rules. Typical.
  - - Three million more votes and still lost. Some democracy.
    - "Land doesn't vote, people do #NPV"
    - Must be nice to live in Ohio and matter.
    - A relic of slavery that we treat like scripture.
spanking children:
  - - Spare the rod, spoil the child.
    - I got the belt and turned out fine.
    - That brat in aisle five could use what my mama gave me.
    - Gentle parenting is going great, I see.
  - - Hit an adult and it's assault. Hit a toddler and it's parenting?
    - "Hands are for holding #BreakTheCycle"
    - You think it's okay to hurt kids, so no, you did not turn out fine.
    - All I learned was to fear my father.
cryptocurrency:
  - - "Be your own bank #HODL"
    - They printed trillions and call MY money fake.
    - Sent cash home to Lagos in a minute, no fees.
    - Have fun staying poor.
  - - Another exchange collapsed. Who could have guessed.
    - Tulips, but they burn coal.
    - Fifteen years and the only use is ransom.
    - My cousin lost his house on a dog coin.
lockdowns:
  - - "Stay home, save lives #FlattenTheCurve"
    - The ICU is full and you're mad about a haircut.
    - My mom is not expendable for your stock portfolio.
    - Look at New Zealand. It works.
  - - Day 400 of two weeks.
    - Walmart is open but my shop and my church are not.
    - "Let the kids go to school! #reopen"
    - Dad died alone while the ministers partied. Never again.
foreign aid:
  - - Two dollars buys a net that saves a child.
    - Where you're born shouldn't decide whether you live.
    - "Whatever you did for the least of these #compassion"
    - It's under one percent of the budget, calm down.
  - - Charity begins at home.
    - Our veterans sleep on the street while we wire billions overseas.
    - Nice new jet for the dictator. You're welcome.
    - Paying people who burn our flag. Genius.
removing Confederate statues:
  - - No participation trophies for traitors.
    - Germany remembers its history without monuments to generals.
    - "My kids walk past a slaver on the way to school #TakeThemDown"
    - Good riddance, Robert.
  - - Who's next, Washington? Jefferson?
    - "Heritage, not hate #history"
    - The Taliban tore down monuments too.
    - Erase the past and you'll repeat it.
gambling:
  - - My money, my Saturday.
    - Hit a five-leg parlay, drinks on me!
    - The state runs a lottery and lectures me about poker.
    - The casino brought two thousand jobs here.
  - - He lost the college fund from his phone, in bed next to me.
    - Can't watch a game with my son without ten betting ads.
    - A tax on the desperate.
    - The house always wins, and families pay.
school vouchers:
  - - "Fund students, not systems #SchoolChoice"
    - A zip code shouldn't be a life sentence.
    - The senator who opposes it sends his own kids private. Of course.
    - My daughter is finally safe and reading.
  - - "Public money for public schools #RedForEd"
    - A coupon for rich families who already left.
    - Our roof leaks and my taxes go to a church academy.
    - Starve them, then call them failing. Neat trick.
the military draft:
  - - Two years in uniform would do this generation good.
    - If senators' sons had to go we'd have fewer wars.
    - Ask not what your country can do for you.
    - Everybody serves in Finland and nobody messes with Finland.
  - - Hell no, we won't go.
    - The government does not own my body.
    - Old men start it, boys die in it.
    - Nothing says freedom like forced labor with a rifle.
