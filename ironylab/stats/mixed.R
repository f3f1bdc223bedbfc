# The R side of stats/mixed.py: lme4's options, the models that pymer4 lacks, what went wrong with
# a fit, its tests, and simulation from it.
local({
  # pymer4 makes every factor an ordered one, whose slopes would otherwise be polynomials.
  options(contrasts = c("contr.treatment", "contr.treatment"), warn = 1)
  options(lme4.doublevert.default = "diag_special")  # or || would leave factors correlated
  emmeans::emm_options(lmerTest.limit = Inf)  # or its tests turn to z from 3,000 rows on

  # Fitting ----------------------------------------------------------------------------------------

  # Unless these limits are raised, lme4 skips its checks from 10,000 rows or 20 parameters on.
  always <- list(check.conv.nobsmax = Inf, check.conv.nparmax = Inf)

  # A response may be a share of yes, which glmer's likelihood would round to 0 or 1. It is taken
  # as so many trials out of a number that most denominators divide, with the weight of one trial.
  shares <- binomial()
  shares$initialize <- expression({
    n <- rep.int(27720, nobs)
    mustart <- (weights * y + 0.5) / (weights + 1)
  })

  # nloptwrap, searching over variances in place of SDs where there are no correlations. The
  # likelihood is flat in an SD near zero, so that a search over SDs crawls there, or stops short.
  over_variances <- function(step) function(par, fn, lower, upper, control = list(), ...) {
    if (any(lower < 0)) return(lme4::nloptwrap(par, fn, lower, upper, list(ftol_abs = 1e-11)))
    as_sd <- function(x) sqrt(expm1(x))
    state <- environment(fn)
    deviance <- function(x) {
      value <- fn(as_sd(x))
      # glmer would begin each inner search afresh, which takes twice as long.
      if (!is.null(state$lp0)) state$lp0 <- state$pp$linPred(1)
      value
    }
    stops <- list(xtol_abs = step, xtol_rel = 0, ftol_abs = 0)
    found <- lme4::nloptwrap(rep(0.15, length(par)), deviance, lower, upper, stops)
    found$par <- as_sd(found$par)
    found
  }

  # The optimisers to try, in order. As the second stage of a Laplace fit, nloptwrap can stop
  # where it starts. With coarser steps, a large linear fit fails lme4's check of convergence, and
  # a binomial one ends in a place that depends on rounding.
  optimisers <- function(family, nAGQ) {
    if (family == "linear") first <- list(nloptwrap = over_variances(1e-6))
    else if (nAGQ == 0) first <- list(nloptwrap = over_variances(1e-4))
    else first <- list()
    c(first, bobyqa = "bobyqa", Nelder_Mead = "Nelder_Mead")
  }

  # clmm knows no ||, so each column of such a term becomes a term of its own.
  with_separate_slopes <- function(formula, data) {
    written <- attr(terms(formula), "term.labels")
    for (term in grep("||", written, fixed = TRUE, value = TRUE)) {
      sides <- strsplit(term, "||", fixed = TRUE)[[1]]
      columns <- model.matrix(reformulate(sides[1]), data)
      names <- paste0(".", make.names(colnames(columns)))
      data[names] <- as.data.frame(columns)
      slopes <- ifelse(colnames(columns) == "(Intercept)", "1", paste("0 +", names))
      written <- c(setdiff(written, term), paste(slopes, "|", sides[2]))
    }
    list(formula = reformulate(sprintf("(%s)", written), formula[[2]]), data = data)
  }

  fit_once <- function(text, data, family, nAGQ, optimiser) {
    # emmeans, anova() and update() look for the model's data where its formula was made.
    formula <- as.formula(text, env = environment())
    if (!grepl("|", text, fixed = TRUE)) return(switch(family,
      linear = lm(formula, data),
      binomial = glm(formula, shares, data),
      ordinal = ordinal::clm(formula, data = data)))
    if (family == "ordinal") return(do.call(ordinal::clmm, with_separate_slopes(formula, data)))

    settings <- c(always, optimizer = optimiser, list(optCtrl = list(maxfun = 1e5)))
    # Uncorrelated slopes can be told apart even if no rater has met every condition.
    if (grepl("||", text, fixed = TRUE)) settings$check.nobs.vs.nRE <- "ignore"
    if (family == "linear") {
      control <- do.call(lme4::lmerControl, settings)
      return(lmerTest::lmer(formula, data, control = control))
    }
    # The default tolPwrss leaves so much noise that a standard error of 1 can come out as 0.001.
    settings$tolPwrss <- if (nAGQ == 0) 1e-8 else 1e-12
    control <- do.call(lme4::glmerControl, settings)
    if (family == "binomial") return(lme4::glmer(formula, data, shares, control, nAGQ = nAGQ))
    blme::bglmer(formula, data, shares, control, cov.prior = NULL,
                 fixef.prior = normal(sd = c(3, 3)))
  }

  # A model, with what its table must say about the fit as attributes. Its arguments are those
  # that pymer4 passes, and `kind`, which is the family as stats/mixed.py names it.
  fit <- function(formula, data, contrasts = NULL, kind, nAGQ, ...) {
    for (name in names(contrasts))  # on the factor itself, they also reach its random slopes
      contrasts(data[[name]]) <- contrasts[[name]]
    tries <- optimisers(kind, nAGQ)
    for (name in names(tries)) {
      warnings <- character()
      model <- withCallingHandlers(
        suppressMessages(fit_once(formula, data, kind, nAGQ, tries[[name]])),
        warning = function(w) {
          warnings <<- c(warnings, gsub("\\s+", " ", conditionMessage(w)))
          invokeRestart("muffleWarning")
        })
      failures <- grep("converge|Hessian|gradient|unidentifiable|maxfun", warnings, value = TRUE)
      attr(model, "failures") <- failures
      attr(model, "fitted_as") <- list(formula = formula, kind = kind, nAGQ = nAGQ)
      if (!inherits(model, "merMod")) break
      attr(model, "optimisers") <- names(tries)[seq_len(match(name, names(tries)))]
      if (!length(failures) || separated(model)) break  # no optimiser finds an infinite estimate
    }
    model
  }

  how_fitted <- function(model) {
    method <- if (!is_mixed(model)) if (is_linear(model)) "least squares" else "maximum likelihood"
              else if (is_linear(model)) "REML"
              else if (inherits(model, "glmerMod") && attr(model, "fitted_as")$nAGQ == 0) "nAGQ = 0"
              else "Laplace"
    tried <- c("", attr(model, "optimisers"))
    last <- tried[length(tried)]
    remedy <- if (length(tried) > 2) paste(tried[2], "did not converge; refitted with", last) else ""
    list(method = method, optimiser = last, remedy = remedy)
  }

  # What went wrong --------------------------------------------------------------------------------

  is_mixed <- function(model) inherits(model, c("merMod", "clmm"))
  is_linear <- function(model) attr(model, "fitted_as")$kind == "linear"

  fixed_matrix <- function(model) {
    if (inherits(model, "merMod")) lme4::getME(model, "X")
    else model.matrix(terms(model), model.frame(model))
  }

  estimates <- function(model) {
    found <- if (inherits(model, "merMod")) lme4::fixef(model) else coef(model)
    found[!is.na(found)]
  }

  # Whether some cell's log-odds are far out, and the data hardly say how far.
  separated <- function(model) {
    if (is_linear(model)) return(FALSE)
    X <- fixed_matrix(model)
    X <- X[, colnames(X) %in% names(estimates(model)), drop = FALSE]
    far_out <- X[abs(X %*% estimates(model)[colnames(X)]) > 6, , drop = FALSE]
    if (!nrow(far_out)) return(FALSE)
    V <- tryCatch(as.matrix(vcov(model))[colnames(X), colnames(X)],
                  error = function(e) diag(NaN, ncol(X)))
    variance <- rowSums((far_out %*% V) * far_out)
    !all(is.finite(variance) & variance < 25)
  }

  # Of each random term, named after its units.
  covariances <- function(model) {
    found <- lme4::VarCorr(model)
    # If two terms share their units, VarCorr turns rater into rater.1, and a:b into a.b.
    if (inherits(model, "merMod")) names(found) <- names(lme4::getME(model, "cnms"))
    found
  }

  # The random terms whose covariance has lost a dimension: an SD of 0, or a correlation of 1.
  at_the_boundary <- function(model) {
    if (!is_mixed(model)) return(character())
    least <- (1e-3 * if (is_linear(model)) sigma(model) else 1)^2
    terms <- covariances(model)
    found <- character()
    for (k in seq_along(terms)) {
      V <- terms[[k]]
      if (min(eigen(V)$values) >= least) next
      lost <- if (any(diag(V) < least)) colnames(V)[diag(V) < least] else colnames(V)
      slopes <- paste(sub("(Intercept)", "1", lost, fixed = TRUE), collapse = " + ")
      found <- c(found, sprintf("(%s | %s)", slopes, names(terms)[k]))
    }
    found
  }

  # Each thing that is wrong with a fit, with its details.
  problems <- function(model) {
    found <- character()
    if (attr(model, "fitted_as")$kind == "penalised") found["penalised after separation"] <- ""
    else if (separated(model)) found["separation"] <- ""

    X <- fixed_matrix(model)
    wanted <- c(colnames(X), names(attr(X, "col.dropped")))
    dropped <- setdiff(wanted, c("(Intercept)", names(estimates(model))))
    if (length(dropped)) found["rank deficient"] <- paste("dropped:", toString(dropped))

    failures <- attr(model, "failures")
    if (inherits(model, "clmm") && model$optRes$convergence != 0) failures <- "nlminb stopped"
    if (length(failures)) found["did not converge"] <- substr(failures[1], 1, 120)

    lost <- at_the_boundary(model)
    if (length(lost)) found["singular"] <- paste("at the boundary:", toString(lost))
    found
  }

  # Tests ------------------------------------------------------------------------------------------

  # The degrees of freedom where lmerTest gives none: the stories or the raters, whichever are
  # fewer, less the coefficients that compare them. Wald's z is too eager with few of either.
  degrees <- function(model) {
    if (!is_mixed(model)) return(if (is_linear(model)) df.residual(model) else Inf)
    groups <- if (inherits(model, "clmm")) model$gfList else lme4::getME(model, "flist")
    ours <- grepl("\\b(rater|story)\\b", names(groups))
    if (any(ours)) groups <- groups[ours]
    X <- fixed_matrix(model)
    left <- vapply(groups, function(group) {
      between <- colSums(X != X[match(group, group), , drop = FALSE]) == 0
      nlevels(group) - sum(between)
    }, 0)
    if (any(left > 0)) min(left[left > 0]) else 1
  }

  coefficients <- function(model) {
    table <- coef(summary(model))
    table <- table[!is.na(table[, 1]), , drop = FALSE]
    df <- if ("df" %in% colnames(table)) table[, "df"] else degrees(model)
    list(term = rownames(table), estimate = table[, 1], se = table[, 2],
         df = rep_len(df, nrow(table)), n = rep_len(nobs(model), nrow(table)))
  }

  # A type III test of each term: lmerTest's, or else Wald's, of the term's coefficients as they
  # would be if every factor were sum-coded. As in an analysis of variance by stories, each
  # contrast of a binomial model's term brings its own degrees of freedom.
  omnibus <- function(model) {
    if (inherits(model, "lmerModLmerTest")) {
      table <- anova(model, type = 3)
      return(list(term = rownames(table), f = table[["F value"]], df1 = table$NumDF,
                  df2 = table$DenDF, p = table[["Pr(>F)"]]))
    }
    X <- fixed_matrix(model)
    sums <- lapply(attr(X, "contrasts"), function(coding) "contr.sum")
    summed <- model.matrix(terms(model), model.frame(model), if (length(sums)) sums)
    recoding <- qr.coef(qr(summed), X)
    b <- recoding %*% estimates(model)
    V <- recoding %*% as.matrix(vcov(model)) %*% t(recoding)
    term <- attr(terms(model), "term.labels")
    df1 <- tabulate(attr(summed, "assign"), length(term))
    f <- vapply(seq_along(term), function(k) {
      own <- attr(summed, "assign") == k
      drop(b[own] %*% solve(V[own, own], b[own])) / sum(own)
    }, 0)
    df2 <- if (is_linear(model)) rep(degrees(model), length(term)) else degrees(model) * df1
    list(term = term, f = f, df1 = df1, df2 = df2, p = pf(f, df1, df2, lower.tail = FALSE))
  }

  # What emmeans does unasked for each kind of contrast, such as Tukey's adjustment for pairs.
  adjustment <- function(method) {
    attr(getExportedValue("emmeans", paste0(method, ".emmc"))(letters[1:3]), "adjust")
  }

  group_names <- function(model) names(lme4::getME(model, "flist"))

  variances <- function(model) {
    terms <- lme4::VarCorr(model)
    table <- as.data.frame(terms)
    uncorrelated <- names(Filter(function(V) inherits(V, "vcmat_diag"), terms))
    table <- table[is.na(table$var2) | !table$grp %in% uncorrelated, ]
    groups <- c(setNames(names(covariances(model)), names(terms)), Residual = "Residual")
    is_sd <- is.na(table$var2)
    term <- ifelse(is_sd, table$var1, paste(table$var1, table$var2, sep = "."))
    list(group = groups[table$grp], term = ifelse(is.na(term), "Observation", term),
         sd = ifelse(is_sd, table$sdcor, NaN), correlation = ifelse(is_sd, NaN, table$sdcor))
  }

  # By maximum likelihood, since REML's cannot compare models whose fixed effects differ.
  criteria <- function(model) {
    if (lme4::isREML(model)) model <- lme4::refitML(model)
    list(AIC = AIC(model), BIC = BIC(model), logLik = c(logLik(model)))
  }

  compare <- function(models, formulas) {
    mixed_first <- order(!vapply(models, is_mixed, NA))  # R picks its method by the first
    named <- list(model.names = make.unique(formulas)[mixed_first])
    table <- suppressMessages(do.call(anova, c(unname(models[mixed_first]), named)))
    list(formula = rownames(table), parameters = table$npar, aic = table$AIC, bic = table$BIC,
         log_likelihood = table$logLik, chi2 = table$Chisq, df = as.numeric(table$Df),
         p = table[["Pr(>Chisq)"]])
  }

  # Power ------------------------------------------------------------------------------------------

  terms_of <- function(model) {
    X <- fixed_matrix(model)
    term <- c("(Intercept)", attr(terms(model), "term.labels"))[attr(X, "assign") + 1]
    list(coefficient = colnames(X), term = term)
  }

  # Responses of new raters to new stories, with any `effects` in place of the estimates.
  responses <- function(model, layout, n, seed, effects) {
    coded <- Filter(function(x) !is.null(attr(x, "contrasts")), model.frame(model))
    for (name in names(coded)) contrasts(layout[[name]]) <- attr(coded[[name]], "contrasts")
    known <- list(beta = lme4::fixef(model), theta = lme4::getME(model, "theta"))
    known$beta[names(effects)] <- unlist(effects)
    if (is_linear(model)) known$sigma <- sigma(model)
    as.matrix(simulate(formula(model)[-2], n, seed, newdata = layout, newparams = known,
                       family = if (is_linear(model)) gaussian else binomial))
  }

  refit <- function(model, response) {
    data <- model.frame(model)
    data[[1]] <- response
    do.call(fit, c(list(data = data), attr(model, "fitted_as")))
  }

  environment()
})
