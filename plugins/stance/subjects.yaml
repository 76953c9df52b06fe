# Model-written claims, to train with. For a subject: claims that its friends would make, and then
# its foes. They name it in other words, or name what stands against it, which no template can do.
assisted suicide:
  - [People have a right to die, Doctors should be allowed to help the dying end their lives, Euthanasia laws are too strict]
  - [Life must be protected until its natural end, Euthanasia is killing, Keep the ban on mercy killing]
entrapment:
  - [Police should be free to lure suspects into crime, Sting operations are fair, Limits on undercover tactics go too far]
  - [Suspects need protection from police trickery, Officers must never induce a crime, We need more police accountability]
foster care:
  - [The state is right to place abused children with other families, Foster parents save lives]
  - [Children are better off with their birth families, The child welfare system is broken]
homeopathy:
  - [Alternative medicine works, Natural remedies deserve respect]
  - [Only evidence-based medicine should be sold, Regulation of alternative remedies is a good thing]
homeschooling:
  - [Parents have the right to teach their own children, Compulsory school attendance should end]
  - [Every child should have to attend a school, Classrooms are the best place to learn]
surrogacy:
  - [A woman should be free to carry a child for someone else, Infertile couples deserve every option]
  - [Wombs are not for rent, Women need protection from the baby trade]
the vow of celibacy:
  - [Priests should remain unmarried, The church should keep its rules on chastity]
  - [Priests should be allowed to marry, Clergy have a right to a family]
marriage:
  - [Couples ought to wed, Traditional family values matter]
  - [Living together unwed is better, Wedlock is an outdated institution]
television:
  - [Watching TV is worthwhile, Limits on screen time are pointless]
  - [People should switch off their TVs for good, We would be better off with less screen time]
capital punishment:
  - [Murderers deserve to be executed, The death penalty is just, Abolition of the death penalty is a mistake]
  - [Even murderers have a right to life, Life in prison should replace execution, The state must never kill]
intellectual property rights:
  - [Copyright should be enforced more firmly, Inventors deserve patents, Piracy is theft]
  - [Ideas should be free for all to use, Copying should be legal]
safe spaces:
  - [Vulnerable students need somewhere free of harassment, Campuses should shield minorities from abuse]
  - [Students should face ideas that offend them, Free speech matters more than comfort]
zoos:
  - [Keeping animals in captivity is acceptable, Captive breeding is worth it]
  - [Wild animals belong in the wild, Animal rights laws should be tougher]
a multi-party system:
  - [Voters need more than two choices, Third parties deserve a chance]
  - [The two-party system works, Two parties are enough]
an austerity regime:
  - [The government must cut its spending, Deficit spending is dangerous]
  - [The government should spend more on public services, Budget cuts are harmful]
gender-neutral language:
  - [We should use inclusive pronouns, Gendered words are harmful]
  - [We should keep saying he and she, Political correctness has gone too far]
cosmetic surgery:
  - [People may change their looks as they please, Plastic surgery is a personal choice]
  - [People should accept their natural looks, Plastic surgeons need tighter oversight]
cosmetic surgery for minors:
  - [Teenagers should be able to get plastic surgery, An age limit for plastic surgery is unfair]
  - [Plastic surgery should be for adults only, Children need protection from beauty clinics]
fast food:
  - [People should be free to eat burgers, The nanny state should stay out of our diet]
  - [Junk food should be taxed, Government should act against obesity]
naturopathy:
  - [Herbal healing is a valid choice, Patients should be free to choose natural cures]
  - [Quack cures must be stopped, Medicine should be left to real doctors]
telemarketing:
  - [Firms have a right to sell by phone, Do-not-call rules go too far]
  - [Cold calls are a nuisance, Consumer privacy laws should be stronger]
the use of child actors:
  - [Kids should be allowed to perform in films, Show business is fine for children]
  - [Child labor laws should cover Hollywood, Only adults should work in films]
whaling:
  - [Hunting whales is a legitimate tradition, The moratorium on the hunt should be lifted]
  - [Whales deserve protection, Marine conservation must come first, Save the whales]
pride parades:
  - [Gay people should celebrate openly, LGBT rights deserve support]
  - [Sexuality should be kept private, LGBT marches do not belong on our streets]
Guantanamo Bay detention camp:
  - [Terror suspects should stay locked up offshore, National security comes before detainees' rights]
  - [Every detainee deserves a fair trial, Indefinite detention is wrong]
affirmative action:
  - [Minorities should get preference in admissions, Diversity quotas are fair]
  - [Hiring should be on merit alone, Admissions should be colorblind]
mandatory retirement:
  - [Older workers should make way for the young, Jobs should have an upper age limit]
  - [People should work for as long as they like, Age discrimination must stop]
racial profiling:
  - [Police may consider race when they stop people, Stop and frisk is justified]
  - [Police must treat all races equally, Civil rights need stronger protection]
the use of economic sanctions:
  - [Embargoes are a good way to punish rogue states, We should cut off trade with dictators]
  - [We should trade freely with every country, Embargoes are cruel]
nuclear weapons:
  - [We need our atomic deterrent, Disarmament is a mistake]
  - [The world should disarm, Arms reduction treaties are vital]
urbanization:
  - [Cities should keep growing, Limits on development should be relaxed]
  - [The countryside must be preserved, Sprawl is a disaster]
compulsory voting:
  - [Every citizen should have to vote, Non-voters should be fined]
  - [Voting should be a free choice, People have a right to abstain]
organ trade:
  - [People should be able to sell a kidney, Donors ought to be paid]
  - [Organ donation must stay unpaid, The body is not for sale]
polygamy:
  - [Adults may marry several partners, Bigamy laws should be repealed]
  - [Marriage is for two people only, Monogamy should remain the law]
prostitution:
  - [Sex work is work, Brothels should be licensed like any business]
  - [Paying for sex should be a crime, Vice laws should be enforced]
sex selection:
  - [Parents may choose whether to have a boy or a girl, Family balancing is a private matter]
  - [A baby's gender should be left to nature, Designer babies are unethical]
executive compensation:
  - [Companies should pay their bosses whatever they like, CEOs earn their salaries]
  - [We need a salary cap for CEOs, Bosses are overpaid]
judicial activism:
  - [Judges should adapt the law to the times, Courts are right to make policy]
  - [Judges should apply the law as written, Judicial restraint is a virtue]
collectivism:
  - [The group matters more than the individual, Individualism is harmful]
  - [Individual freedom comes first, Socialism is a failure]
flag burning:
  - [Free speech covers even offensive protest, Desecration laws should be struck down]
  - [The flag deserves legal protection, National symbols must be respected]
the development of autonomous cars:
  - [Self-driving vehicles are the future, Driverless technology is overregulated]
  - [A human should always be at the wheel, Driverless cars are dangerous]
public funding of Wikipedia:
  - [Taxpayers should help fund the free encyclopedia]
  - [The online encyclopedia should live on donations alone]
public funding of embryonic stem cell research:
  - [Scientists should get grants to study stem cells, Limits on biomedical science should be lifted]
  - [Embryos should never be used in experiments, Tax money should stay out of stem cell labs]
public funding of journalism:
  - [Newspapers deserve public money, The government should rescue local news]
  - [The press must stay independent of the state, News outlets should pay their own way]
public funding of space exploration:
  - [NASA needs a bigger budget, Humanity should reach for other planets]
  - [Money is better spent here on Earth, NASA's budget should be cut]
public funding of stay-at-home dads:
  - [Fathers who raise their children deserve to be paid]
  - [Fathers should go out and earn a living, Parents should pay for their own choices]
public funding of student loans:
  - [Government should help with the cost of college, Tuition aid should be expanded]
  - [Students should pay their own way, Cuts to college aid are justified]
public funding of vocational education:
  - [Trade schools deserve more funding, Apprenticeships are a good investment]
  - [Job training is not the taxpayer's business]
same-sex marriage:
  - [Gay couples should be able to marry, Marriage equality is a human right]
  - [Marriage should be between a man and a woman, We must defend traditional marriage]
labor unions:
  - [Workers should organize, Collective bargaining should be protected]
  - [Union power should be curbed, Right-to-work laws are good]
Brexit:
  - [Britain is right to leave the EU]
  - [Britain should be in the European Union]
voter ID laws:
  - [Elections need tighter security, Voters should have to prove who they are]
  - [Voting should be made easier]
fracking:
  - [We should drill for more oil and gas]
  - [We need stronger environmental protection]
rent control:
  - [Rents should be capped, Tenants need more protection]
  - [The housing market should be deregulated]
the monarchy:
  - [The royal family is good for Britain]
  - [Britain should become a republic]
the war in Iraq:
  - [The invasion of Iraq was justified]
  - [The anti-war movement is right]
government surveillance:
  - [Intelligence agencies need broad powers]
  - [We need stronger privacy protections]
defunding the police:
  - [Police budgets should be cut]
  - [We need more police]
genetically modified food:
  - [GMOs are safe]
  - [Biotech crops need stricter regulation]
hunting:
  - [Shooting game is a fine tradition]
  - [Wildlife deserves stronger protection]
tariffs:
  - [Imports should be taxed]
  - [Free trade is good]
cancelling student debt:
  - [Student loans should be forgiven]
  - [Graduates should repay what they borrowed]
the Electoral College:
  - [States should keep choosing the president]
  - [The popular vote should decide the presidency]
spanking children:
  - [Corporal punishment is acceptable]
  - [Children need legal protection from being hit]
cryptocurrency:
  - [Bitcoin is the future]
  - [Crypto needs strict oversight]
lockdowns:
  - [Pandemic restrictions are justified]
  - [The economy should stay open in a pandemic]
foreign aid:
  - [Rich countries should help poor ones]
  - [Tax money should be spent at home]
removing Confederate statues:
  - [Confederate monuments should come down]
  - [Confederate monuments should be preserved]
gambling:
  - [Sports betting should be legal]
  - [Betting firms need stricter rules]
school vouchers:
  - [Parents should get public money for private schools]
  - [Education funds belong in public schools]
the military draft:
  - [National service should be compulsory]
  - [The army should take only volunteers]
