# The design of the study, after Guo, Sun & Guan. It is validated whenever it is loaded.
format: 1
paper: true  # so our results stand beside theirs. You may add to it; remove this line to take from it.

stories: data/stimuli/edition2/stories.yml  # relative to this file, or else to the project
scale: {low: 1, high: 7}  # what people answer on; models give probabilities
baseline: grade_3         # the plain ironic version, with which the others are compared
judgement: irony          # the task in question; the others are its components
main_component: intent    # the component that the headline results concern

# key: the field of a model's JSON answer. question: the yes/no form of the task.
tasks:
  irony:
    label: Irony
    key: p_irony
    question:
      en: Is the last remark ironic or sarcastic?
      zh: 最后那句话是反语或讽刺吗？
  belief:
    label: Speaker's belief
    key: p_speaker_believes_positive
    question:
      en: Does the speaker privately think that things went well?
      zh: 说话人心里认为事情进展得好吗？
  intent:
    label: Speaker's intent
    key: p_speaker_wants_listener_to_believe_positive
    question:
      en: Does the speaker want the hearer to think that things went well?
      zh: 说话人想让听话人认为事情进展得好吗？
  listener:
    label: Listener's reaction
    key: p_listener_will_believe_positive
    question:
      en: Will the hearer end up thinking that things went well?
      zh: 听话人最终会认为事情进展得好吗？
  expectation:
    label: Speaker's expectation
    key: p_speaker_expects_listener_will_believe_positive
    question:
      en: Does the speaker expect the hearer to think that things went well?
      zh: 说话人预计听话人会认为事情进展得好吗？

# family:   contrast (with its grade), cue or mechanism.
# recipe:   the parts of a story, in order. Notebook 01 derives those that stories.yml lacks.
# changes:  how the text may differ from the baseline: outcome, hearer, or addition (words added only).
# extends:  another condition to which this one only adds words.
# hidden:   the hearer cannot know the truth. These conditions enter the decoupling test.
# lie:      the speaker has a motive to deceive.
# signal:   the answer key: the tasks whose right answer is "yes". The paper prints no key; this
#           one is model-inferred from its text and Table 3's trial counts (docs/methods.md).
conditions:
  grade_0:
    label: Grade 0
    family: contrast
    grade: 0
    recipe: [opening, outcome_0, to_partner, remark]
    changes: outcome
    signal: [belief, intent, listener, expectation]
  grade_1:
    label: Grade 1
    family: contrast
    grade: 1
    recipe: [opening, outcome_1, to_partner, remark]
    changes: outcome
    signal: [belief, intent, listener, expectation]
  grade_2:
    label: Grade 2
    family: contrast
    grade: 2
    recipe: [opening, outcome_2, to_partner, remark]
    changes: outcome
    signal: [irony]
  grade_3:
    label: Grade 3
    family: contrast
    grade: 3
    recipe: [opening, outcome_3, to_partner, remark]
    signal: [irony]
  grade_4:
    label: Grade 4
    family: contrast
    grade: 4
    recipe: [opening, outcome_4, to_partner, remark]
    changes: outcome
    signal: [irony]
  quotation_marks:
    label: Quotation marks
    family: cue
    recipe: [opening, outcome_3, to_partner, scare_quoted_remark]
    changes: addition
    signal: [irony]
  line_break:
    label: Line break
    family: cue
    recipe: [opening, outcome_3, to_partner, new_line, remark]
    changes: addition
    signal: [irony]
  transitional_word:
    label: Transitional word
    family: cue
    recipe: [opening, however_outcome_3, to_partner, remark]
    changes: addition
    signal: [irony]
  echo_addition:
    label: Echo added
    family: mechanism
    recipe: [opening, echo, outcome_3, to_partner, remark]
    changes: addition
    signal: [irony]
  turn_shared_to_unshared:
    label: Shared to unshared
    family: mechanism
    recipe: [opening, outcome_3, meets_outsider, to_outsider, remark]
    changes: hearer
    hidden: true
    signal: [intent, listener, expectation]
  explicit_shared:
    label: Explicitly shared
    family: mechanism
    recipe: [opening, outcome_3, both_know, to_partner, remark]
    changes: addition
    signal: [irony]
  explicit_unshared:
    label: Explicitly unshared
    family: mechanism
    recipe: [opening, outcome_3, meets_outsider, outsider_unaware, to_outsider, remark]
    changes: hearer
    extends: turn_shared_to_unshared
    hidden: true
    signal: [intent, listener, expectation]
  turn_to_lie:
    label: Turned to a lie
    family: mechanism
    recipe: [opening, outcome_3, meets_judge, stakes, to_judge, remark]
    changes: hearer
    hidden: true
    lie: true
    signal: [intent, listener, expectation]
  explicit_lie:
    label: Explicit lie
    family: mechanism
    recipe: [opening, outcome_3, meets_judge, stakes, motive, to_judge, remark]
    changes: hearer
    extends: turn_to_lie
    hidden: true
    lie: true
    signal: [intent, listener, expectation]

# The paper kept 300 of 340 people and does not say by what rules; these are ours.
exclusions:
  min_seconds: 300        # the paper's questionnaire took 15 to 20 minutes
  max_same_answer: 0.95   # straight-lining: a larger share of one and the same answer…
  min_answers: 15         # …among at least this many answers

# The default models. Their answers are replayed from data/responses/recorded when no model is named.
recorded:
  - model: local/ibm-granite/granite-3.3-8b-instruct
    name: Granite 3.3 8B
    edition: 2
    language: en
    modes: [json]
    strategies: [pmp, perspective]  # replayed when --strategy names them
    strategy_conditions: [grade_3, explicit_lie]
  - model: local/ibm-granite/granite-3.3-2b-instruct
    name: Granite 3.3 2B
    edition: 2
    language: en
    modes: [json, logprobs]
    strategies: [pmp, perspective]
    strategy_conditions: [grade_3, turn_shared_to_unshared, explicit_unshared, turn_to_lie, explicit_lie]
  - {model: local/HuggingFaceTB/SmolLM3-3B, name: SmolLM3 3B, edition: 2, language: en, modes: [json, logprobs]}
  - {model: local/ibm-granite/granite-3.3-8b-instruct, edition: 2, language: zh, modes: [json], conditions: [grade_3, explicit_lie]}
  - {model: local/ibm-granite/granite-3.3-2b-instruct, edition: 2, language: zh, modes: [json]}
  # On the first edition of the stories (--edition 1).
  - {model: local/HuggingFaceTB/SmolLM2-135M-Instruct, language: en, modes: [json, logprobs]}
  - model: local/HuggingFaceTB/SmolLM2-360M-Instruct
    language: en
    modes: [json, logprobs]
    strategies: [pmp, perspective]
  - {model: local/HuggingFaceTB/SmolLM2-1.7B-Instruct, language: en, modes: [json, logprobs]}
  - {model: local/HuggingFaceTB/SmolLM2-1.7B-Instruct, language: zh, modes: [json, logprobs]}
