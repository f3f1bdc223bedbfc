# Refit the study's main mixed models from the shared ratings. In the dataset's folder, run
#   Rscript analysis/refit.R
# It needs lme4 2.0 and lmerTest, prints each model, and writes results/refitted.csv.
stopifnot(packageVersion("lme4") >= "2.0")
options(lme4.doublevert.default = "diag_special")  # so that || works on factors

texts <- c({{ texts | map("r") | join(", ") }})
ratings <- read.csv("data/study-ratings_data.csv", na.strings = "", check.names = FALSE,
                    encoding = "UTF-8", colClasses = setNames(rep("character", length(texts)), texts))
# Text that a spreadsheet would take for a formula was written after an apostrophe.
for (name in texts) ratings[[name]] <- sub("^'(?='*[-=+@\\t\\r])", "", ratings[[name]], perl = TRUE)

# The binomial family, for a response that may be a share of one trial, such as half a yes.
shares <- binomial()
shares$initialize <- expression({
  n <- rep.int(27720, nobs)
  mustart <- (weights * y + 0.5) / (weights + 1)
})

# The trials for the formula f. Each column in `chosen` must have one of the values given, and
# becomes a factor with its levels in that order.
trials <- function(f, chosen, summed) {
  d <- ratings
  for (name in names(chosen)) d <- d[d[[name]] %in% chosen[[name]], ]

  # A question that was asked again counts once, with the mean of its answers, unless the formula
  # tells the askings apart.
  responses <- intersect(c("answer", "rating", "yes", "correct"), names(d))
  apart <- union(c("panel", "rater", "story", "condition", "task"), setdiff(all.vars(f), responses))
  trial <- do.call(paste, c(unname(d[apart]), sep = "\r"))
  for (name in responses) d[[name]] <- ave(d[[name]], trial, FUN = function(x) mean(x, na.rm = TRUE))
  d <- d[!duplicated(trial) & complete.cases(d[all.vars(f)]), ]

  for (name in names(chosen)) d[[name]] <- droplevels(factor(d[[name]], chosen[[name]]))
  for (name in summed) contrasts(d[[name]]) <- "contr.sum"
  d
}

# Uncorrelated slopes can be told apart even if no rater has met every condition.
search <- list(optimizer = "bobyqa", optCtrl = list(maxfun = 1e5), check.nobs.vs.nRE = "ignore")

refitted <- NULL
keep <- function(number, expected_rows, model) {
  if (nobs(model) != expected_rows)
    stop(sprintf("Model %d has %d rows here, but had %d in the study.", number, nobs(model), expected_rows))
  print(summary(model))
  table <- coef(summary(model))
  refitted <<- rbind(refitted, data.frame(
    model = number, term = rownames(table), estimate = table[, 1], se = table[, 2]))
}
{% for fit in fits %}
{% set saved = fit.saved %}

# Model {{ loop.index }}
f <- {{ fit.formula }}
d <- trials(f, summed = c({{ fit.summed | map("r") | join(", ") }}), chosen = list(
{% for name, levels in fit.levels.items() %}
  {{ name | r }} = c({{ levels | map("r") | join(", ") }}){{ "," if not loop.last else "))" }}
{% endfor %}
{% if "|" not in fit.formula %}
model <- {{ "lm(f, d)" if saved.estimator == "linear" else "glm(f, shares, d)" }}
{% elif saved.estimator == "linear" %}
model <- lmerTest::lmer(f, d, control = do.call(lme4::lmerControl, search))
{% else %}
model <- lme4::glmer(f, d, shares, nAGQ = {{ 0 if saved.method == "nAGQ = 0" else 1 }}, control = do.call(lme4::glmerControl, c(search, tolPwrss = 1e-10)))
{% endif %}
keep({{ loop.index }}, expected_rows = {{ saved.n | int }}, model)
{% endfor %}

dir.create("results", showWarnings = FALSE)
write.csv(refitted, "results/refitted.csv", row.names = FALSE)
