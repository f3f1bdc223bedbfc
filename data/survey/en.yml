# The words of the questionnaire. The questions themselves are in study.yml.
title: Reading short stories
consent: |-
  [FILL IN: who runs this study and why; how long it takes; payment; risks; what is stored and for how long; that taking part is voluntary and how to withdraw; the ethics approval; whom to contact.]
consent_question: Do you agree to take part?
agree: I agree
decline: I do not agree
declined: Thank you. Nothing has been saved.
instructions: >-
  Each story ends with a remark. The speaker is the person who makes it, and the hearer is the
  person it is addressed to. "Things" means whatever the remark is about. Read each story and
  answer every question. There are no right or wrong answers.
# For a design other than the paper's, unless `instructions` is changed.
general_instructions: >-
  You will read some short stories, one on each page. Read each one carefully, and answer every
  question about it. You cannot go back to an earlier page.
practice_first: You begin with some practice, which does not count.
practice: Practice
reread: Instructions
no_yes: ["No", "Yes"]
slider: Tap the line, or use the arrow keys
ends: [Definitely not, Definitely yes]
validation_instructions: Read each story, and say how well things turned out. Ignore the remark at the end.
valence: How well did things turn out?
valence_ends: [Very badly, Very well]
attention: To show that you are reading, choose {n}.
age: How old are you? (optional)
gender: What is your gender? (optional)
genders: {female: Female, male: Male, other: Other}
next: Next
finish: Finish
unanswered: Please answer every question.
not_a_number: Please write a number in digits, such as 12 or 2.5.
not_an_age: Please give your age in whole years, or leave it empty.
waiting: Please wait…
not_saved: Your answer could not be saved. Please try again.
not_confirmed: There was no reply, so your answer may not have been saved. Check your connection and try again.
already_saved: Your first answers to the last page had been saved after all. They stand, and any changes were not saved.
thanks: Thank you. Your answers have been saved.
hand_in: Thank you. Please download your answers and give the file to the researcher.
download: Download my answers
again: Start a new participant
again_question: The questionnaire on this device is not finished, and cannot be continued afterwards. Start a new participant?
finished_here: Someone has finished the questionnaire on this device.
that_was_me: That was me
position: "{n} of {total}"
# Stopping, and coming back.
stop: Stop
under_way: "This questionnaire is under way: {n} of {total} stories are answered."
go_on: Go on with my answers
withdraw: Withdraw my consent
withdraw_question: Withdraw? The answers given so far will be erased.
not_withdrawn: Your withdrawal could not be confirmed. Check your connection and try again.
withdrawal_waits: The last person's withdrawal has not arrived yet. It is sent again when someone next begins on this device.
finished_before: "You had already finished, so your answers could not be withdrawn here. To have them erased, give the researcher this code:"
not_in_log: "Your answers were not found, so there was nothing to erase here. Unless you had withdrawn already, ask the researcher to erase them, and give this code:"
not_found: Your earlier answers were not found. Unless you withdrew them, the fault is ours. Please keep this page open, tell the researcher, and try again.
begin_anew: Begin again from the start
withdrawn: Thank you. You are not taking part, and no answer of yours will be used.
no_connection: The questionnaire could not be reached. Check your connection and try again.
retry: Try again
# The way back to Prolific, or to another recruiter.
completion_code: "Your completion code:"
completion_link: Complete the study
copy_code: Copy this completion code, and then press the button below to hand in your answers.
decline_link: Leave the study
return_submission: If you came from Prolific, please return your submission there.
# The offline page.
kept: "For the researcher: sittings kept on this device ({n})"
download_all: Download all
erase: Erase them
erase_question: Erase these answers from this device? Open the downloaded file first.
