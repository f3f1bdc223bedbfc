# What each notebook needs, reads and writes. `ironylab run` orders the steps by this, and repeats a
# step when one of its inputs has changed. Add a notebook, table or file of your own here. A letter
# makes a companion: `ironylab run 03` runs 03 and 03b.
#
# needs:             without these the step is skipped. Of the study: texts, our_stories, models,
#                    real_models, people, validation, answer_key, factors, no_factors,
#                    papers_design. Of the machine: r, public_data.
# reads, writes:     tables in data/derived. A step is given only those that it reads.
# files:             the project's other inputs, as patterns. The design, its stories and the files
#                    that parameters name always count.
# default:           it runs without --all.
# about_the_papers:  a design of your own runs it only by name.

01_stimuli:
  default: true
  needs: [texts]
  files: [data/stimuli/**/*.csv, data/stimuli/**/*.yml]
  writes: [stimuli, fillers, lists, stimulus_checks, stimulus_repeats]

01b_story_checks:
  needs: [our_stories]
  reads: [stimuli]
  files: [data/stimuli/**/*.csv]
  writes: [back_translation_check]

02_query_models:
  default: true
  needs: [models]
  reads: [stimuli]
  files: [data/models.yml, data/prompts/**/*.*, data/responses/recorded/*.jsonl, data/simulation.yml, data/published/guo_*]
  writes: [model_ratings]

02b_model_checks:
  needs: [real_models, answer_key]
  reads: [model_ratings]
  writes: [model_summary]

03_clean_human_data:
  default: true
  needs: [people]
  reads: [stimuli, lists, stimulus_repeats]
  files: [data/simulation.yml, data/published/guo_*]
  writes: [human_ratings, excluded_ratings, exclusions, exclusion_counts, participants, genders]

03b_validation:
  default: true
  needs: [validation]
  reads: [stimuli]
  writes: [validation, validation_model, validation_exclusions]

04_signal_detection:
  default: true
  needs: [answer_key]
  reads: [human_ratings, model_ratings]
  writes: [accuracy, accuracy_by_condition, accuracy_by_model, gee, sdt, sdt_contrasts, sdt_contrasts_by_model, rating_sdt, contrast]

05_mixed_models:
  default: true
  needs: [r, no_factors]
  reads: [human_ratings, model_ratings]
  writes: [mixed_models, anova, variances, contrasts, marginal_means, software]

05b_factorial_models:
  default: true
  needs: [r, factors]
  reads: [human_ratings, model_ratings]
  writes: [mixed_models, anova, variances, contrasts, marginal_means, software]

06_decoupling:
  default: true
  reads: [human_ratings, model_ratings]
  writes: [condition_means, vectors, vectors_by_model, decoupling, decoupling_by_model, yes_shares, paired]

07_reproduce_paper:
  default: true
  needs: [papers_design]
  reads: [human_ratings, model_ratings, participants, contrast, condition_means, vectors]
  files: [data/published/guo_*]
  writes: [explicit_lie, beside_the_paper, replication, calibration]

07b_audit:
  default: true
  about_the_papers: true
  files: [data/published/guo_*]
  writes: [claims, published_sdt, published_accuracy, published_odds_ratios]

07c_coefficients:
  needs: [papers_design, r]
  reads: [mixed_models]
  files: [data/published/guo_*]
  writes: [coefficients_beside_the_paper]

08_robustness:
  reads: [human_ratings, excluded_ratings, model_ratings]
  writes: [specifications, influence, auc, agreement, ceiling]

09_power:
  needs: [r]
  reads: [human_ratings]
  writes: [power_curve]

09b_people_against_models:
  needs: [no_factors, answer_key]
  reads: [sdt_contrasts, decoupling]
  files: [data/simulation.yml, data/published/guo_*]
  writes: [power, sample_sizes, false_positives]

10_outside_data:
  about_the_papers: true
  needs: [public_data]
  files: [data/public_sources.csv]
  writes: [outside_sdt, trott_sdt]

10b_weather:
  about_the_papers: true
  needs: [public_data, r]
  files: [data/public_sources.csv]
  writes: [kao_cells, outside_checks, kao_mixed_model]

10c_agreement:
  about_the_papers: true
  needs: [public_data]
  files: [data/public_sources.csv, data/models.yml, data/prompts/**/*.*, data/responses/recorded/*.csv]
  writes: [csc_alpha, csc_predictions, csc_agreement]

11_prompting:
  about_the_papers: true
  needs: [public_data]
  files: [data/public_sources.csv, data/models.yml, data/prompts/**/*.*, data/responses/recorded/*.csv]
  writes: [benchmark_predictions, baseline_predictions, benchmark_scores, mcnemar]

11b_public_logs:
  about_the_papers: true
  needs: [public_data]
  files: [data/public_sources.csv, data/published/pmp_*]
  writes: [rescored, repeated_rows, rescored_lead, hashtag_rule, rescored_pairs]

11c_repair:
  about_the_papers: true
  needs: [papers_design, our_stories]
  reads: [stimuli]
  files: [data/models.yml, data/prompts/**/*.*, data/responses/recorded/*.jsonl]
  writes: [strategy_probes]

12_indirect_speech:
  about_the_papers: true
  files: [data/indirect/*.*, data/published/indirit_*, data/models.yml, data/prompts/**/*.*, data/responses/recorded/indirect/*.*]
  writes: [indirect_summary, indirect_means, indirect_agreement, indirect_correlations, indirect_lists, indirect_model_ratings, indirect_context]

12b_indirect_paper:
  about_the_papers: true
  files: [data/published/indirit_*, data/responses/recorded/indirect/*.csv]
  writes: [indirect_claims, indirect_printed_items]

13_confirmation:
  about_the_papers: true
  needs: [papers_design]
  files: [data/stimuli/confirmation/*.*, data/stimuli/edition2/stories.yml, data/models.yml, data/prompts/**/*.*, data/responses/recorded/*.jsonl]
  writes: [prompt_variants, prompt_differences, other_ways, accounts, repair]
