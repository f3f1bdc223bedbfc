# The data dictionary: each of our columns that a shared table of ratings may have, in order.
panel: The set of raters, of one kind, source, language, group and way of asking.
kind: human or model.
source: collected from a real person or model, or simulated, which is no evidence.
rater: A person's number, given at random for this folder; or a model's name.
group: The person's group.
language: The language in which the story was read.
list: The questionnaire list that the person was dealt.
position: The story's place in the order shown, from 1, counting fillers and not practice.
story: The story, whichever version of it was read.
condition: The version of the story.
task: The question that was answered.
repeat: Which asking of the same question this was, from 0.
answer: The answer on the question's own scale. A model's probability is spread over that scale.
rating: The answer from 0 (the scale's lowest point) to 1 (its highest).
"yes": 1 if the rating counted as a yes, 0 if as a no, and 0.5 if as half of each.
signal: 1 if the answer key says yes, and otherwise 0.
correct: How far the answer agreed with the key, from 0 to 1; empty if there is no right answer.
llm: 1 for a model, and 0 for a person.
grade: The condition's grade.
