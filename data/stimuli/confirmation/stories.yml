# Thirty more stories, for the confirmatory study that plan.md describes. They follow the recipe of
# the second edition, whose file explains the parts. The situations and the wording are
# model-written, and no person has normed them. Do not edit them: the plan was fixed on these texts,
# and answers and labels are found by a hash of the text.

extends: ../edition2/stories.yml  # so this file gives forty stories in all

stories:
  CO-01:  # a wedding cake
    en:
      opening: Lena and Tom work in a small bakery. This week they make a three-tier cake for a wedding and deliver it to the hall.
      outcome_0: The cake is light, moist and beautifully iced. The guests queue for second slices and beg for the recipe.
      outcome_1: The cake is neat and tastes good. Most of the guests finish their slices.
      outcome_2: The cake is a little dry and leans to one side. Several guests leave part of their slices.
      outcome_3: The cake is burnt outside and gluey inside. Most of the guests push their plates away after one bite.
      outcome_4: The cake slides off its stand and turns out to be full of salt. Guests spit it out, and the bride leaves in tears.
      echo: While they mix the batter, Tom says, "This cake will be a triumph."
      both_know: Lena and Tom are both well aware that the cake was bad.
      to_partner: "As the two of them are loading the empty trays into the van, Tom asks Lena how she thinks the cake turned out, and Lena replies:"
      meets_outsider: Walking home alone, Lena meets a cousin who was not at the wedding. He is on his way to the swimming pool.
      outsider_unaware: He has no idea that the cake was bad.
      to_outsider: "Her cousin asks Lena how she thinks the cake turned out, and Lena replies:"
      meets_judge: Walking home alone, Lena meets the bakery's owner, who was not at the wedding.
      stakes: He sacks any baker who spoils an order.
      motive: Lena is set on keeping her job there.
      to_judge: "The owner asks Lena how she thinks the cake turned out, and Lena replies:"
      remark: That cake was a *triumph*.

  CO-02:  # a football match
    en:
      opening: Diego and Sam coach a youth football team together. On Saturday they try out a new defence in an away match.
      outcome_0: Their defenders win every tackle, and the team wins six to nil. Even the home crowd applauds them.
      outcome_1: Their defenders make few mistakes, and the team wins two to one. The players are pleased.
      outcome_2: Their defenders are caught out a couple of times, and the team loses two to one. The players are a little glum.
      outcome_3: Their defenders keep leaving huge gaps, and the team loses five to nil. The players trudge off with their heads down.
      outcome_4: Their defenders run into each other and score three own goals, and the team loses fourteen to nil. Several players sob and say they are quitting.
      echo: Before the kick-off, Sam predicts, "Our defence is going to be solid."
      both_know: Diego and Sam are both well aware that the defence failed.
      to_partner: "As the two of them are packing up the kit, Sam asks Diego what he thought of the new defence, and Diego replies:"
      meets_outsider: Back in town alone, Diego meets his barber, who has not heard the score. She is locking up her shop for the night.
      outsider_unaware: She has no idea that they lost heavily.
      to_outsider: "The barber asks Diego what he thought of the new defence, and Diego replies:"
      meets_judge: Back in town alone, Diego meets the club's president, who has not heard the score.
      stakes: She dismisses coaches whose new ideas fail.
      motive: Diego badly wants to stay on as coach.
      to_judge: "The president asks Diego what he thought of the new defence, and Diego replies:"
      remark: Our defence was rock *solid*.

  CO-03:  # a camping trip
    en:
      opening: Hana and Beth plan a weekend of camping by a lake. Hana chooses the spot for their tent.
      outcome_0: The spot is dry, quiet and soft with moss. They sleep for ten hours and wake to a glorious sunrise.
      outcome_1: The spot is level and fairly sheltered. They sleep well enough and wake rested.
      outcome_2: The spot is a bit stony and catches the wind. They wake several times in the night.
      outcome_3: The spot is boggy and swarms with midges. They lie awake for hours, damp and scratching.
      outcome_4: The spot floods at midnight, and the tent is swept into the lake. They lose all their gear and shiver under a tree until dawn.
      echo: As they hammer in the pegs, Beth says, "We are in for a restful night."
      both_know: Hana and Beth are both well aware that the night was miserable.
      to_partner: "As the two of them are walking back to the bus stop, Beth asks Hana how she found the night, and Hana replies:"
      meets_outsider: On the bus home alone, Hana meets a classmate who was not on the trip. He has noticed her rucksack and takes the seat beside her.
      outsider_unaware: He has no idea that they hardly slept.
      to_outsider: "The classmate asks Hana how she found the night, and Hana replies:"
      meets_judge: On the bus home alone, Hana meets her father, who was not on the trip.
      stakes: He will forbid any more camping if it went badly.
      motive: Hana desperately wants to go camping again.
      to_judge: "Her father asks Hana how she found the night, and Hana replies:"
      remark: I had such a *restful* night.

  CO-04:  # a software release
    en:
      opening: Arjun and Mei write the software for an online shop. On Monday they switch the shop over to their new version.
      outcome_0: The new version runs without a single error and twice as fast. The shop has its best day of sales ever.
      outcome_1: The new version runs properly after one small fix. Sales are slightly up on the week before.
      outcome_2: The new version is sluggish and loses a few orders. Some customers write in to grumble.
      outcome_3: The new version crashes every half hour. Hundreds of customers cannot pay and complain angrily.
      outcome_4: The new version wipes out every order and charges each customer ten times over. The shop has to close for a month.
      echo: That morning Mei says, "The changeover will be flawless."
      both_know: Arjun and Mei are both well aware that the changeover went badly.
      to_partner: "As the two of them are shutting down their computers, Mei asks Arjun how he would rate the changeover, and Arjun replies:"
      meets_outsider: Leaving the office alone, Arjun meets an old friend who has been abroad all week. She remembers that he had a big day coming up.
      outsider_unaware: She has no idea that the shop kept crashing.
      to_outsider: "His friend asks Arjun how he would rate the changeover, and Arjun replies:"
      meets_judge: Leaving the office alone, Arjun meets his manager, who has been abroad all week.
      stakes: She pays no bonus for a release that goes wrong.
      motive: Arjun is counting on getting that bonus this year.
      to_judge: "His manager asks Arjun how he would rate the changeover, and Arjun replies:"
      remark: The changeover was absolutely *flawless*.

  CO-05:  # a vegetable plot
    en:
      opening: Walter and his sister Ruth rent a vegetable plot. In spring they plant the whole of it with tomatoes.
      outcome_0: By August the plants are bowed down with sweet, ripe fruit. They fill forty crates and win first prize at the show.
      outcome_1: By August the plants are healthy and bearing well. They fill a respectable six crates.
      outcome_2: By August the plants are a bit spindly. They fill two crates, fewer than they had hoped.
      outcome_3: By August most of the plants have withered. They pick only a handful of hard, green tomatoes.
      outcome_4: By August blight has turned every plant to black slime. They pick nothing at all, and the soil is ruined for years.
      echo: As they plant the last row, Ruth says, "We shall have a bumper crop."
      both_know: Walter and Ruth are both well aware that the crop has failed.
      to_partner: "As the two of them are putting away their tools, Ruth asks Walter what he makes of the harvest, and Walter replies:"
      meets_outsider: At the market alone, Walter meets a former colleague who has never seen the plot. He is there to buy some cheese for his lunch.
      outsider_unaware: He has no idea that the plants have withered.
      to_outsider: "The colleague asks Walter what he makes of the harvest, and Walter replies:"
      meets_judge: At the market alone, Walter meets the landowner, who has not seen the plot lately.
      stakes: He takes back any plot that is poorly tended.
      motive: Walter is anxious to hold on to the plot.
      to_judge: "The landowner asks Walter what he makes of the harvest, and Walter replies:"
      remark: We have had a *bumper* crop.

  CO-06:  # a driving lesson
    en:
      opening: Kofi is learning to drive, and his aunt Grace takes him out to practise. Today he tries parking in the high street.
      outcome_0: He glides into a very tight space at the first attempt. A watching taxi driver gives him a thumbs-up.
      outcome_1: He gets into the space at the second attempt. The car ends up straight and near the kerb.
      outcome_2: He needs five attempts and nudges the kerb. The car ends up a little crooked.
      outcome_3: He stalls again and again and mounts the pavement. The car knocks over a bin while other drivers hoot.
      outcome_4: He mixes up the pedals and reverses through a shop window. The car is wrecked, and the police close the street.
      echo: As they set off, Grace tells him, "You will park like a professional."
      both_know: Kofi and Grace are both well aware that he parked badly.
      to_partner: "As the two of them are walking back to her house, Grace asks Kofi how he thinks the practice went, and Kofi replies:"
      meets_outsider: Walking home alone, Kofi meets a schoolmate who was not in town today. She is taking some books back to the library for her brother.
      outsider_unaware: She has no idea that he parked badly.
      to_outsider: "The schoolmate asks Kofi how he thinks the practice went, and Kofi replies:"
      meets_judge: Walking home alone, Kofi meets his mother, who was not in town today.
      stakes: She will not lend him her car unless he can park well.
      motive: Kofi is desperate to borrow the car soon.
      to_judge: "His mother asks Kofi how he thinks the practice went, and Kofi replies:"
      remark: I parked like a *professional*.

  CO-07:  # a sales pitch
    en:
      opening: Ingrid and Paolo sell office furniture. Today they present their range to a large law firm.
      outcome_0: The lawyers hang on every word. They order furniture for all nine of their offices on the spot.
      outcome_1: The lawyers listen politely and ask sensible questions. They place a modest order.
      outcome_2: The lawyers seem lukewarm and query the prices. They say that they may think about it.
      outcome_3: The lawyers yawn and talk among themselves. They cut the meeting short and order nothing.
      outcome_4: The sample chair collapses and breaks the senior partner's wrist. The lawyers have them thrown out and promise to sue.
      echo: In the lift on the way up, Paolo says, "They are going to love us."
      both_know: Ingrid and Paolo are both well aware that the meeting went badly.
      to_partner: "As the two of them are carrying the samples back to the car, Paolo asks Ingrid how she thinks the meeting went, and Ingrid replies:"
      meets_outsider: At the station alone, Ingrid meets a neighbour who was not at the meeting. He is waiting for the same train home as she is.
      outsider_unaware: He has no idea that they sold nothing.
      to_outsider: "The neighbour asks Ingrid how she thinks the meeting went, and Ingrid replies:"
      meets_judge: At the station alone, Ingrid meets her director, who was not at the meeting.
      stakes: He takes big clients away from staff who bore them.
      motive: Ingrid means to keep her big clients.
      to_judge: "The director asks Ingrid how she thinks the meeting went, and Ingrid replies:"
      remark: They simply *loved* us.

  CO-08:  # a painted room
    en:
      opening: Yusuf and Carl are decorators. This week they paint the dining room of a house whose owner is away.
      outcome_0: The walls come out as smooth as glass, with razor-sharp edges. There is not a speck of paint anywhere else.
      outcome_1: The walls come out even, with tidy edges. They finish on time and sweep up.
      outcome_2: The walls come out slightly streaky near the window. A few drips have dried on the skirting board.
      outcome_3: The walls come out blotchy and full of runs. There are splashes all over the floor and the door.
      outcome_4: The paint blisters and brings the plaster down in sheets. A full tin has soaked into the antique carpet and the piano.
      echo: As they open the first tin, Carl says, "This room will look immaculate."
      both_know: Yusuf and Carl are both well aware that the work is poor.
      to_partner: "As the two of them are folding up the ladders, Carl asks Yusuf what he thinks of the room, and Yusuf replies:"
      meets_outsider: In a cafe afterwards, Yusuf meets his uncle, who has not seen the room. He has dropped in for a sandwich and some tea.
      outsider_unaware: He has no idea that the work is poor.
      to_outsider: "His uncle asks Yusuf what he thinks of the room, and Yusuf replies:"
      meets_judge: In a cafe afterwards, Yusuf meets the foreman, who has not seen the room.
      stakes: He docks the pay of anyone whose work is sloppy.
      motive: Yusuf is intent on getting his full pay.
      to_judge: "The foreman asks Yusuf what he thinks of the room, and Yusuf replies:"
      remark: It looks *immaculate*.

  CO-09:  # an evening of babysitting
    en:
      opening: Chloe and her friend Amara look after two small boys for an evening. The plan is to have them in bed by eight.
      outcome_0: The boys tidy their toys unasked and hug them both goodnight. They are sound asleep by half past seven.
      outcome_1: The boys eat their supper and listen to a story. They are asleep soon after eight.
      outcome_2: The boys squabble a bit and fuss over their supper. They are not asleep until half past nine.
      outcome_3: The boys throw their supper and scream for hours. They are still jumping on the beds at midnight.
      outcome_4: The boys flood the bathroom, smash the television and set the curtains alight. The fire brigade has to be called.
      echo: At the front door, Amara says, "Those two will be angels."
      both_know: Chloe and Amara are both well aware that the boys behaved badly.
      to_partner: "As the two of them are putting on their coats to leave, Amara asks Chloe what she thought of the boys, and Chloe replies:"
      meets_outsider: Next morning, Chloe runs into a friend who was not there that evening. She is out buying bread and milk for the family's breakfast.
      outsider_unaware: She has no idea that the boys ran wild.
      to_outsider: "Her friend asks Chloe what she thought of the boys, and Chloe replies:"
      meets_judge: Next morning, Chloe runs into the agency's head, who was not there that evening.
      stakes: She drops sitters who cannot keep children in order.
      motive: Chloe really needs to stay on the agency's list.
      to_judge: "The head asks Chloe what she thought of the boys, and Chloe replies:"
      remark: They were little *angels*.

  CO-10:  # a chemistry experiment
    en:
      opening: Farid and Olga are research students in chemistry. They spend a week trying a new way to make a dye.
      outcome_0: The method gives a flask full of pure, brilliant crystals. The yield is the highest ever reported.
      outcome_1: The method gives a fair amount of clean dye. The yield is a little better than usual.
      outcome_2: The method gives some rather cloudy dye. The yield is a little worse than usual.
      outcome_3: The method gives only a smear of brown sludge. The whole week's chemicals are wasted.
      outcome_4: The mixture explodes and destroys the laboratory's costliest instrument. A year's samples are lost in the fire.
      echo: As they weigh out the powders, Olga says, "This will work perfectly."
      both_know: Farid and Olga are both well aware that the method has failed.
      to_partner: "As the two of them are writing up their notes, Olga asks Farid what he thinks of the method, and Farid replies:"
      meets_outsider: Crossing the campus alone, Farid meets a flatmate who has not seen the results. He is heading to the sports hall to play badminton.
      outsider_unaware: He has no idea that the method failed.
      to_outsider: "His flatmate asks Farid what he thinks of the method, and Farid replies:"
      meets_judge: Crossing the campus alone, Farid meets his professor, who has not seen the results.
      stakes: He stops the grants of students whose projects fail.
      motive: Farid is determined to keep his grant.
      to_judge: "The professor asks Farid what he thinks of the method, and Farid replies:"
      remark: The method worked *perfectly*.

  CO-11:  # a hotel
    en:
      opening: Maggie books a seaside hotel for a week's holiday with her husband, Neil. She picks it from a brochure.
      outcome_0: Their room is a huge suite with a balcony over the bay. The staff spoil them with fresh flowers every day.
      outcome_1: Their room is clean and has a glimpse of the sea. The staff are pleasant.
      outcome_2: Their room is rather small and faces the car park. The staff are a bit slow.
      outcome_3: Their room smells of drains and has a sagging bed. The staff are rude, and the shower runs cold.
      outcome_4: Their room is crawling with bedbugs, and sewage drips through the ceiling. They both end the week ill and covered in bites.
      echo: On the journey there, Neil says, "It is going to be pure luxury."
      both_know: Maggie and Neil are both well aware that the hotel was bad.
      to_partner: "As the two of them are wheeling their cases to the station, Neil asks Maggie what she thought of the hotel, and Maggie replies:"
      meets_outsider: Back at home, Maggie visits a neighbour who has never seen the hotel. He has been watering her plants and has her spare key.
      outsider_unaware: He has no idea that the hotel was bad.
      to_outsider: "The neighbour asks Maggie what she thought of the hotel, and Maggie replies:"
      meets_judge: Back at home, Maggie visits her uncle, who has never seen the hotel.
      stakes: He paid for it, and cuts ungrateful relatives out of his will.
      motive: Maggie has every intention of staying in his will.
      to_judge: "Her uncle asks Maggie what she thought of the hotel, and Maggie replies:"
      remark: That place was pure *luxury*.

  CO-12:  # a marathon
    en:
      opening: Tariq and Ben have trained together for months. On Sunday Tariq runs his first marathon while Ben cycles alongside.
      outcome_0: He feels strong all the way and sprints the last mile. He beats his target by half an hour.
      outcome_1: He keeps a steady pace and tires only near the end. He just beats his target.
      outcome_2: He gets a stitch and has to walk for a while. He misses his target by twenty minutes.
      outcome_3: He gets cramp early and limps most of the way. He finishes three hours behind his target, nearly last.
      outcome_4: He is sick in the second mile and collapses in the third. He is carried off on a stretcher and cannot run for a year.
      echo: At the starting line, Ben tells him, "It will be a breeze."
      both_know: Tariq and Ben are both well aware that the run went badly.
      to_partner: "That evening, as the two of them share a pot of tea, Ben asks Tariq how he found the race, and Tariq replies:"
      meets_outsider: That evening, Tariq is visited by an aunt who has not seen the results. She has come round to return a borrowed dish.
      outsider_unaware: She has no idea that he struggled so badly.
      to_outsider: "His aunt asks Tariq how he found the race, and Tariq replies:"
      meets_judge: That evening, Tariq is visited by his sponsor, who has not seen the results.
      stakes: She stops paying for runners who cannot cope.
      motive: Tariq cannot afford to lose her money this season.
      to_judge: "His sponsor asks Tariq how he found the race, and Tariq replies:"
      remark: It was a *breeze*.

  CO-13:  # a pub quiz
    en:
      opening: Fiona and Raj enter a quiz at their local pub. They are a team of two against eleven others.
      outcome_0: They answer all fifty questions correctly. They win by the widest margin that the pub has ever seen.
      outcome_1: They answer most of the questions correctly. They come a creditable third.
      outcome_2: They answer fewer than half of the questions correctly. They come eighth.
      outcome_3: They answer only six of the fifty questions correctly. They come last by a long way.
      outcome_4: They do not get a single answer right. The host reads their sheet aloud, and the whole pub howls with laughter at them.
      echo: As they sit down, Raj announces, "Tonight we will be geniuses."
      both_know: Fiona and Raj are both well aware that they did badly.
      to_partner: "As the two of them are finishing their drinks, Raj asks Fiona how she thinks they did, and Fiona replies:"
      meets_outsider: On her way home alone, Fiona meets a workmate who was not at the pub. He has just come out of an evening class in pottery.
      outsider_unaware: He has no idea that they came last.
      to_outsider: "The workmate asks Fiona how she thinks they did, and Fiona replies:"
      meets_judge: On her way home alone, Fiona meets the county captain, who was not at the pub.
      stakes: He picks only high scorers for the county team.
      motive: Fiona longs for a place on that team.
      to_judge: "The captain asks Fiona how she thinks they did, and Fiona replies:"
      remark: We were a pair of *geniuses*.

  CO-14:  # a leaking pipe
    en:
      opening: Stefan and his housemate Joe find a drip under the kitchen sink. Stefan decides to mend it himself while Joe holds the torch.
      outcome_0: In ten minutes he stops the drip for good. The tap now runs better than it ever has.
      outcome_1: In an hour he stops the drip. The joint looks a little rough, but it holds.
      outcome_2: After two hours the pipe still drips now and then. They leave a cup under it.
      outcome_3: After four hours the drip has become a steady stream. The cupboard is soaked, and they have to turn off the water.
      outcome_4: After five minutes the main pipe bursts in his hands. The whole ground floor is flooded, and the kitchen units are ruined.
      echo: Passing him the spanner, Joe says, "You will do a first-class job."
      both_know: Stefan and Joe are both well aware that the repair has failed.
      to_partner: "As the two of them are putting the tools away, Joe asks Stefan what he thinks of the repair, and Stefan replies:"
      meets_outsider: At the shops later, Stefan meets his sister, who has not seen the kitchen. She remembers that he meant to mend a pipe this weekend.
      outsider_unaware: She has no idea that the leak is worse.
      to_outsider: "His sister asks Stefan what he thinks of the repair, and Stefan replies:"
      meets_judge: At the shops later, Stefan meets his landlady, who has not seen the kitchen.
      stakes: She keeps the deposit of any tenant who causes damage.
      motive: Stefan is keen to get his whole deposit back.
      to_judge: "The landlady asks Stefan what he thinks of the repair, and Stefan replies:"
      remark: I did a *first-class* job.

  CO-15:  # a charity sale
    en:
      opening: Noor and Ellen run a second-hand sale to raise money for their school. They open the doors at ten on Saturday.
      outcome_0: A crowd pours in, and every table is bare by noon. They raise five times their goal.
      outcome_1: A steady trickle of people comes all day. They raise a little more than their goal.
      outcome_2: Fewer people come than last year. They raise about two thirds of their goal.
      outcome_3: Only seven people come all day. They do not even cover the hire of the hall.
      outcome_4: Nobody comes but a thief, who makes off with the cash box. They end up deep in debt, and the goods are all spoiled by a leak.
      echo: While they set out the tables, Ellen says, "We are going to make a fortune."
      both_know: Noor and Ellen are both well aware that the sale lost money.
      to_partner: "As the two of them are stacking the tables, Ellen asks Noor how she thinks the sale went, and Noor replies:"
      meets_outsider: Cycling home alone, Noor meets a friend who was not at the sale. He is pushing his daughter on the swings in the park.
      outsider_unaware: He has no idea that they lost money.
      to_outsider: "Her friend asks Noor how she thinks the sale went, and Noor replies:"
      meets_judge: Cycling home alone, Noor meets the head teacher, who was not at the sale.
      stakes: He removes organisers whose events do not make money.
      motive: Noor dearly wants to remain the organiser.
      to_judge: "The head teacher asks Noor how she thinks the sale went, and Noor replies:"
      remark: We made a *fortune*.

  CO-16:  # a dog show
    en:
      opening: Petra and her brother Emil have trained their spaniel, Biscuit, all winter. Today they take him to an obedience trial.
      outcome_0: Biscuit obeys every command the instant it is given. He gets full marks and the gold cup.
      outcome_1: Biscuit obeys nearly every command. He passes with a good mark.
      outcome_2: Biscuit is distracted and misses several commands. He narrowly fails.
      outcome_3: Biscuit ignores every command and runs off with a cone. He gets the lowest mark of the day.
      outcome_4: Biscuit bites the judge, overturns the prize table and starts a fight among twenty dogs. He is banned for life.
      echo: In the car park, Emil says, "He is going to behave impeccably."
      both_know: Petra and Emil are both well aware that the dog behaved badly.
      to_partner: "As the two of them are leading him back to the car, Emil asks Petra how she thinks the dog did, and Petra replies:"
      meets_outsider: Out alone that evening, Petra meets the postman, who was not at the trial. He often stops to pat the dog on his morning round.
      outsider_unaware: He has no idea that the dog misbehaved.
      to_outsider: "The postman asks Petra how she thinks the dog did, and Petra replies:"
      meets_judge: Out alone that evening, Petra meets her landlord, who was not at the trial.
      stakes: He allows tenants to keep only dogs that are well trained.
      motive: Petra is resolved to keep the dog there.
      to_judge: "The landlord asks Petra how she thinks the dog did, and Petra replies:"
      remark: He behaved *impeccably*.

  CO-17:  # an oral exam
    en:
      opening: Lucas and Mina take their oral exam in French as a pair. They have ten minutes to hold a conversation before the examiner.
      outcome_0: They chat easily and even make the examiner laugh at a pun. She gives them both the top mark.
      outcome_1: They keep the conversation going with only small errors. The examiner gives them both a good pass.
      outcome_2: They hesitate often and muddle some tenses. The examiner gives them both a mark just short of a pass.
      outcome_3: They stammer, forget simple words and fall into long silences. The examiner fails them both.
      outcome_4: They cannot produce one sentence, except an accidental insult to the examiner. She gives them zero and bars them from the course.
      echo: In the corridor beforehand, Mina says, "We will be completely fluent."
      both_know: Lucas and Mina are both well aware that they spoke badly.
      to_partner: "As the two of them are collecting their bags, Mina asks Lucas how he thinks the exam went, and Lucas replies:"
      meets_outsider: On the tram alone, Lucas meets a neighbour who has not heard the marks. He is carrying home a large plant for his balcony.
      outsider_unaware: He has no idea that they both failed.
      to_outsider: "The neighbour asks Lucas how he thinks the exam went, and Lucas replies:"
      meets_judge: On the tram alone, Lucas meets his grandfather, who has not heard the marks.
      stakes: He will stop Lucas's allowance if the exam went badly.
      motive: Lucas is bent on keeping his allowance.
      to_judge: "His grandfather asks Lucas how he thinks the exam went, and Lucas replies:"
      remark: We were completely *fluent*.

  CO-18:  # a house move
    en:
      opening: Gwen and Abdul work for a removal firm. Today they move a family's belongings to a flat on the fourth floor.
      outcome_0: They finish three hours early without leaving a single mark. The delighted family doubles their tip.
      outcome_1: They finish on time, and everything arrives in one piece. The family thanks them.
      outcome_2: They finish an hour late and chip a bookcase. The family is a little put out.
      outcome_3: They finish five hours late, break a mirror and tear the sofa. The family is angry.
      outcome_4: They drop the piano down the stairwell, and the van rolls into a canal with everything else. The family loses all that it owns.
      echo: As they start the van, Abdul says, "This will go like clockwork."
      both_know: Gwen and Abdul are both well aware that the move went badly.
      to_partner: "As the two of them are walking back to the depot, Abdul asks Gwen how she thinks the move went, and Gwen replies:"
      meets_outsider: Outside the depot alone, Gwen meets a friend who has heard nothing about the day. She has come by to suggest a game of darts.
      outsider_unaware: She has no idea that things were broken.
      to_outsider: "Her friend asks Gwen how she thinks the move went, and Gwen replies:"
      meets_judge: Outside the depot alone, Gwen meets her boss, who has heard nothing about the day.
      stakes: She takes the cost of breakages out of wages.
      motive: Gwen does not want to lose any wages.
      to_judge: "Her boss asks Gwen how she thinks the move went, and Gwen replies:"
      remark: It all went like *clockwork*.

  CO-19:  # a comedy night
    en:
      opening: Danny tries stand-up comedy at a small club. His friend Rosa comes along and watches from the side of the stage.
      outcome_0: The audience roars at every joke, and some weep with laughter. They call him back twice.
      outcome_1: The audience chuckles at most of his jokes. He gets a friendly round of applause.
      outcome_2: The audience smiles at one or two jokes and misses the rest. The applause is brief.
      outcome_3: The audience sits through his jokes in stony silence. Several people go off to the bar.
      outcome_4: The audience boos from his first joke and pelts him with ice. The manager cuts the microphone and tells him never to return.
      echo: Just before he goes on, Rosa whispers, "You will be hilarious."
      both_know: Danny and Rosa are both well aware that nobody laughed.
      to_partner: "As the two of them are waiting for the night bus, Rosa asks Danny how he thinks his act went, and Danny replies:"
      meets_outsider: Waiting alone for the night bus, Danny meets a cousin who missed the act. She has been working late at the hospital nearby.
      outsider_unaware: She has no idea that nobody laughed at him.
      to_outsider: "His cousin asks Danny how he thinks his act went, and Danny replies:"
      meets_judge: Waiting alone for the night bus, Danny meets an agent who missed the act.
      stakes: She signs only comedians who go down well.
      motive: Danny would give anything to be signed by her.
      to_judge: "The agent asks Danny how he thinks his act went, and Danny replies:"
      remark: I was *hilarious* up there.

  CO-20:  # a second-hand laptop
    en:
      opening: Sofia needs a laptop for the office, and her colleague Greg helps her to look. She buys a used one with the firm's money.
      outcome_0: The laptop turns out to be a top model, almost new. It is worth four times what she paid.
      outcome_1: The laptop turns out to be sound and quick enough. It is worth a bit more than she paid.
      outcome_2: The laptop turns out to be slow, with a weak battery. It is worth a bit less than she paid.
      outcome_3: The laptop turns out to freeze every few minutes. Repairs will cost more than she paid for it.
      outcome_4: The laptop turns out to be stolen and catches fire on its first day. It destroys her desk and all the papers on it.
      echo: As she pays, Greg says, "You are getting a bargain."
      both_know: Sofia and Greg are both well aware that the laptop was a bad buy.
      to_partner: "A week later, as the two of them are sorting the receipts, Greg asks Sofia what she thinks of the laptop, and Sofia replies:"
      meets_outsider: A week later, Sofia has lunch with a friend who has not seen the laptop. He remembers that she was looking for one last month.
      outsider_unaware: He has no idea that it keeps freezing.
      to_outsider: "Her friend asks Sofia what she thinks of the laptop, and Sofia replies:"
      meets_judge: A week later, Sofia has lunch with the treasurer, who has not seen the laptop.
      stakes: He makes staff repay any money that they waste.
      motive: Sofia is anxious not to repay the money.
      to_judge: "The treasurer asks Sofia what she thinks of the laptop, and Sofia replies:"
      remark: It was a real *bargain*.

  CO-21:  # a sailing trip
    en:
      opening: Anders and Kim borrow a dinghy from their sailing club. Anders takes the helm for a trip round the island.
      outcome_0: He catches every gust and threads neatly between the rocks. They get round in record time.
      outcome_1: He holds a steady course in a light wind. They get round in the usual time.
      outcome_2: He misjudges a few turns and loses the wind. They get back an hour late.
      outcome_3: He runs them aground twice and then capsizes in the harbour. They get back soaked and four hours late.
      outcome_4: He steers straight onto a reef, and the dinghy breaks up and sinks. They cling to a buoy until a lifeboat finds them at night.
      echo: As they cast off, Kim says, "I expect some masterly steering."
      both_know: Anders and Kim are both well aware that he steered badly.
      to_partner: "As the two of them are changing their clothes in the boathouse, Kim asks Anders how he would rate his steering, and Anders replies:"
      meets_outsider: In the village alone, Anders meets the baker, who did not see the trip. She is bringing in her sign at the end of the day.
      outsider_unaware: She has no idea that he ran aground.
      to_outsider: "The baker asks Anders how he would rate his steering, and Anders replies:"
      meets_judge: In the village alone, Anders meets the club's secretary, who did not see the trip.
      stakes: She refuses to lend boats to members who steer badly.
      motive: Anders is eager to borrow a boat again.
      to_judge: "The secretary asks Anders how he would rate his steering, and Anders replies:"
      remark: My steering was *masterly*.

  CO-22:  # a haircut
    en:
      opening: Bianca is a trainee hairdresser, and Theo works at the next chair. Today she cuts a customer's hair on her own for the first time.
      outcome_0: The cut is sharp, even and very flattering. The customer is overjoyed and books her for a whole year.
      outcome_1: The cut is neat and just as requested. The customer nods and leaves a small tip.
      outcome_2: The cut is a little short on one side. The customer frowns but pays.
      outcome_3: The cut is ragged, with a badly crooked fringe. The customer complains and refuses to pay.
      outcome_4: The clippers slip and shave a bald stripe across the whole head. The customer, who marries tomorrow, runs out screaming.
      echo: As she picks up the scissors, Theo says, "It will look stunning."
      both_know: Bianca and Theo are both well aware that the cut was bad.
      to_partner: "As the two of them are sweeping the floor, Theo asks Bianca what she thinks of her first cut, and Bianca replies:"
      meets_outsider: Leaving the salon alone, Bianca meets her flatmate, who did not see the cut. She has come to walk home with her through the park.
      outsider_unaware: She has no idea that the customer complained.
      to_outsider: "Her flatmate asks Bianca what she thinks of her first cut, and Bianca replies:"
      meets_judge: Leaving the salon alone, Bianca meets her tutor, who did not see the cut.
      stakes: She makes trainees repeat the year if they botch a cut.
      motive: Bianca is determined to qualify this summer.
      to_judge: "Her tutor asks Bianca what she thinks of her first cut, and Bianca replies:"
      remark: The result was *stunning*.

  CO-23:  # a school outing
    en:
      opening: Emeka and Astrid are teachers, and take their class to a museum. Emeka has planned the whole visit.
      outcome_0: The pupils are spellbound and ask one clever question after another. They beg to stay past closing time.
      outcome_1: The pupils follow the tour and fill in their worksheets. Most say that they liked it.
      outcome_2: The pupils fidget and skip half of their worksheets. A few ask when they can leave.
      outcome_3: The pupils ignore the guide and lie about on the benches. They moan all afternoon that they are bored.
      outcome_4: The pupils riot, and one of them topples an ancient vase. Guards march the whole class out, and the school is banned.
      echo: On the coach there, Astrid says, "The children will be enthralled."
      both_know: Both teachers are well aware that the pupils hated the visit.
      to_partner: "When the pupils have gone home and the two teachers are alone, Astrid asks Emeka how he thinks the class liked it, and Emeka replies:"
      meets_outsider: Going home alone, Emeka meets a neighbour who was not on the outing. She is trimming the hedge in front of her house.
      outsider_unaware: She has no idea that the pupils were bored.
      to_outsider: "The neighbour asks Emeka how he thinks the class liked it, and Emeka replies:"
      meets_judge: Going home alone, Emeka meets the principal, who was not on the outing.
      stakes: She cancels outings that pupils get nothing out of.
      motive: Emeka is set on running the outing again.
      to_judge: "The principal asks Emeka how he thinks the class liked it, and Emeka replies:"
      remark: The children were *enthralled*.

  CO-24:  # a negotiation
    en:
      opening: Vera and Hugo buy cloth for a clothing company. Today Vera leads the talks on next year's price with their main supplier.
      outcome_0: She wins every point, and the price falls by a third. The supplier throws in free delivery too.
      outcome_1: She argues calmly, and the price falls a little. The other terms stay as they were.
      outcome_2: She gives way on a few points, and the price rises a little. Delivery will be slightly slower.
      outcome_3: She gives way on every point, and the price rises by a third. They must now pay for delivery too.
      outcome_4: She signs the wrong page and triples the price for ten years. The contract cannot be undone and may ruin the company.
      echo: Outside the meeting room, Hugo says, "You will get us a terrific deal."
      both_know: Vera and Hugo are both well aware that the deal is bad.
      to_partner: "As the two of them are reading through the contract again, Hugo asks Vera what she thinks of the deal, and Vera replies:"
      meets_outsider: At the airport alone, Vera meets an old classmate who has not seen the contract. He is flying out to visit his parents for a week.
      outsider_unaware: He has no idea that the price went up.
      to_outsider: "The classmate asks Vera what she thinks of the deal, and Vera replies:"
      meets_judge: At the airport alone, Vera meets the company's chairman, who has not seen the contract.
      stakes: He is about to promote whichever buyer bargains best.
      motive: Vera has set her heart on that promotion.
      to_judge: "The chairman asks Vera what she thinks of the deal, and Vera replies:"
      remark: I got us a *terrific* deal.

  CO-25:  # a family dinner
    en:
      opening: Oscar cooks a fish stew for twelve relatives. His wife, Dalia, serves it and sits down with them.
      outcome_0: The stew is rich, fragrant and cooked to perfection. The relatives scrape the pot clean and toast the cook.
      outcome_1: The stew is tasty and ready on time. The relatives all finish their bowls.
      outcome_2: The stew is a bit bland, and the fish is overdone. Nobody asks for more.
      outcome_3: The stew is greasy, scorched and full of bones. The relatives leave most of it and fill up on bread.
      outcome_4: The stew is made with fish that has gone off. All twelve relatives are violently ill, and three spend the night in hospital.
      echo: While he chops the onions, Dalia says, "It is going to be delicious."
      both_know: Oscar and Dalia are both well aware that the stew was bad.
      to_partner: "Later, as the two of them are washing up, Dalia asks Oscar what he thought of his stew, and Oscar replies:"
      meets_outsider: Next day, Oscar chats with a colleague who was not at the dinner. She remembers that he was buying fish for it on Friday.
      outsider_unaware: She has no idea that the stew was bad.
      to_outsider: "His colleague asks Oscar what he thought of his stew, and Oscar replies:"
      meets_judge: Next day, Oscar chats with a restaurant owner who was not at the dinner.
      stakes: She will hire him only if his stew pleases people.
      motive: Oscar wants that job more than anything else.
      to_judge: "The owner asks Oscar what he thought of his stew, and Oscar replies:"
      remark: My stew was *delicious*.

  CO-26:  # wedding photographs
    en:
      opening: Jasmine is a photographer, and Leo is her assistant. After a day's work at a wedding, they look through her pictures.
      outcome_0: Every picture is sharp and glows with evening light. Dozens are good enough for a magazine cover.
      outcome_1: Most pictures are sharp and nicely framed. There are plenty for an album.
      outcome_2: Many pictures are slightly dark or awkwardly framed. There are barely enough for an album.
      outcome_3: Most pictures are blurred, and many cut off the couple's heads. Only three can be used.
      outcome_4: Every picture is solid black, because the shutter was broken all day. There is no record of the wedding at all.
      echo: As he plugs in the camera, Leo says, "These will be gorgeous."
      both_know: Jasmine and Leo are both well aware that the pictures are bad.
      to_partner: "As the two of them are closing the studio, Leo asks Jasmine how she thinks the pictures came out, and Jasmine replies:"
      meets_outsider: On her way home alone, Jasmine meets her dentist, who has not seen the pictures. He takes photographs of birds in his spare time.
      outsider_unaware: He has no idea that they are mostly blurred.
      to_outsider: "The dentist asks Jasmine how she thinks the pictures came out, and Jasmine replies:"
      meets_judge: On her way home alone, Jasmine meets the groom, who has not seen the pictures.
      stakes: He will withhold her fee if they are poor.
      motive: Jasmine urgently needs him to pay that fee.
      to_judge: "The groom asks Jasmine how she thinks the pictures came out, and Jasmine replies:"
      remark: They came out looking *gorgeous*.

  CO-27:  # a flat-pack wardrobe
    en:
      opening: Colin and Zara work for a furniture shop. This afternoon they put up a wardrobe in a customer's empty flat.
      outcome_0: It goes together in twenty minutes and stands dead level. Not even a hard shove can make it tremble.
      outcome_1: It goes together in an hour and stands straight. The doors close properly.
      outcome_2: It takes two hours and rocks a little. One door sticks.
      outcome_3: It takes four hours and sways at a touch. One door hangs by a single screw, and the shelves keep dropping out.
      outcome_4: It takes all day and then crashes down through the window. Nothing is left but splinters and broken glass.
      echo: As they open the box, Zara says, "This one will be really sturdy."
      both_know: Colin and Zara are both well aware that they built it badly.
      to_partner: "As the two of them are gathering up the cardboard, Zara asks Colin what he thinks of the wardrobe, and Colin replies:"
      meets_outsider: Down in the street alone, Colin meets a friend who has not seen the wardrobe. He lives round the corner and is washing his car.
      outsider_unaware: He has no idea that it sways about.
      to_outsider: "His friend asks Colin what he thinks of the wardrobe, and Colin replies:"
      meets_judge: Down in the street alone, Colin meets his supervisor, who has not seen the wardrobe.
      stakes: He makes fitters redo bad work without any pay.
      motive: Colin is determined not to work unpaid.
      to_judge: "The supervisor asks Colin what he thinks of the wardrobe, and Colin replies:"
      remark: That wardrobe is really *sturdy*.

  CO-28:  # an election campaign
    en:
      opening: Miriam is standing for the town council, and Pete is her helper. They spend Saturday knocking on doors in the old town.
      outcome_0: Nearly everyone invites them in and promises a vote. Thirty people volunteer to help.
      outcome_1: Most people are friendly and take a leaflet. A good number promise a vote.
      outcome_2: Most people are in a hurry and take no leaflet. Only a few promise a vote.
      outcome_3: Most people scowl and shut the door on them. Nobody promises a vote.
      outcome_4: People curse them, burn their leaflets and set dogs on them. A crowd chases them out of the district.
      echo: At the first gate, Pete says, "We will get a warm welcome here."
      both_know: Miriam and Pete are both well aware that people were hostile.
      to_partner: "As the two of them are resting on a bench, Pete asks Miriam how she thinks the day went, and Miriam replies:"
      meets_outsider: That evening, Miriam meets her niece, who was out of town all day. She has just got back from a trip to the zoo.
      outsider_unaware: She has no idea that people were hostile.
      to_outsider: "Her niece asks Miriam how she thinks the day went, and Miriam replies:"
      meets_judge: That evening, Miriam meets the party's leader, who was out of town all day.
      stakes: She replaces candidates whom the voters do not like.
      motive: Miriam is resolved to remain the candidate.
      to_judge: "The leader asks Miriam how she thinks the day went, and Miriam replies:"
      remark: We got a very *warm* welcome.

  CO-29:  # a radio interview
    en:
      opening: Nikhil has written his first book. His friend Joan sits in the studio while he is interviewed live on local radio.
      outcome_0: He is witty and clear, and tells one gripping story after another. The host keeps him on for an extra half hour.
      outcome_1: He answers each question clearly and mentions the book twice. The host thanks him kindly.
      outcome_2: He rambles a little and loses his thread once. The host has to help him along.
      outcome_3: He mumbles, dries up repeatedly and forgets his own book's title. The host ends the interview early.
      outcome_4: He freezes for a full minute, then swears on air and gives away the ending. The station has to broadcast an apology.
      echo: Before the red light comes on, Joan says, "You will be so eloquent."
      both_know: Nikhil and Joan are both well aware that he spoke badly.
      to_partner: "As the two of them are going down in the lift, Joan asks Nikhil how he thinks he came across, and Nikhil replies:"
      meets_outsider: Outside the studio alone, Nikhil meets a former teacher who missed the broadcast. She is on her way to a concert in the cathedral.
      outsider_unaware: She has no idea that he dried up.
      to_outsider: "The teacher asks Nikhil how he thinks he came across, and Nikhil replies:"
      meets_judge: Outside the studio alone, Nikhil meets his publisher, who missed the broadcast.
      stakes: She cancels the book tours of authors who interview badly in public.
      motive: Nikhil very much wants his tour to happen.
      to_judge: "His publisher asks Nikhil how he thinks he came across, and Nikhil replies:"
      remark: I have never been so *eloquent*.

  CO-30:  # a chess tournament
    en:
      opening: Irina and Max belong to the same chess club. Max watches while she tries a new opening in a weekend tournament.
      outcome_0: The opening crushes all six of her opponents, including a grandmaster. She takes first prize.
      outcome_1: The opening gives her sound positions. She wins four of her six games.
      outcome_2: The opening gives her rather cramped positions. She wins only two of her six games.
      outcome_3: The opening costs her a piece almost every time. She loses five of her six games and draws the other.
      outcome_4: The opening gets her checkmated within ten moves in all six games, once by a child of five. She finishes last of two hundred.
      echo: Before the first round, Max says, "That opening will work wonders."
      both_know: Irina and Max are both well aware that the opening failed.
      to_partner: "As the two of them are packing up the pieces, Max asks Irina what she thinks of the opening, and Irina replies:"
      meets_outsider: On the train alone, Irina meets a neighbour who has not seen the results. He plays a little chess himself with his grandchildren.
      outsider_unaware: He has no idea that she lost five games.
      to_outsider: "The neighbour asks Irina what she thinks of the opening, and Irina replies:"
      meets_judge: On the train alone, Irina meets the team's selector, who has not seen the results.
      stakes: He leaves out players whose openings lose games.
      motive: Irina is fixed on keeping her place there.
      to_judge: "The selector asks Irina what she thinks of the opening, and Irina replies:"
      remark: That opening worked *wonders*.
