"""The default `adapt` of docs/method.md as a dense Gaussian process, for small problems."""

from copy import copy
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_t, qmc

from tests.reference.closed_form import compute_loo_scores, encode_labels, fit_elm
from tests.reference.graph import build_normalized_affinities, propagate
from tests.reference.hidden_layer import compute_hidden_output, get_linear_node_mask, normalize_rows

# Bounds on log10 of the five variances of Prior. The noise is relative to the source's.
CLASSIFICATION_BOUNDS = np.array([(-1.5, -0.5), (-2.6, -1), (-0.8, 0.8), (-1.3, 0.3), (-0.4, -0.4)])
REGRESSION_BOUNDS = np.array([(-3, 1), (-3.5, -0.5), (-3, 1), (-4, 0.5), (-0.1, 1.2)])
HALTON_POINTS = qmc.Halton(5, scramble=False).random(25)[1:, [3, 2, 0, 1, 4]]
SOURCE_SCALES = np.linspace(0, 1, 9)


class Prior(NamedTuple):
    """The kernel's variances, and the factor ρ of the prior mean ρ · (source scores)."""

    intercept_variance: float
    score_variance: float
    nonlinear_variance: float
    linear_variance: float
    noise_variance: float
    source_scale: float = 1.0


class Observations(NamedTuple):
    """Standardized hidden outputs and labels. `+` concatenates the rows."""

    H: np.ndarray
    Y: np.ndarray
    sample_weight: np.ndarray

    def __add__(self, other):
        return Observations(*map(np.concatenate, zip(self, other, strict=True)))


class GaussianProcessReference:
    """`layer` and `alpha` come from a source fitted on X and y.

    y is a vector of classes 0, 1, ... for classification, and a matrix for regression.
    """

    def __init__(self, layer, alpha, X, y):
        self.layer, self.is_classification = layer, y.ndim == 1
        self.X_source, self.y_source = normalize_rows(X, layer.scaling_), y
        H = compute_hidden_output(layer, X)
        Y = encode_labels(y, np.unique(y)) if self.is_classification else y
        self.n_outputs = Y.shape[1]
        self.H_mean, self.class_proportions = H.mean(axis=0), (Y.mean(axis=0) + 1) / 2
        if self.is_classification:
            # The mean of a uniform class distribution, so that ρ = 0 favors no class.
            self.Y_mean = 2 / self.n_outputs - 1
            Y_variances = np.full(self.n_outputs, Y.var(axis=0).mean())
        else:
            self.Y_mean, Y_variances = Y.mean(axis=0), Y.var(axis=0)
        loo_errors = ((compute_loo_scores(H, Y, alpha) - Y) ** 2).mean(axis=0) / Y_variances
        self.loo_errors, self.noise_floor = loo_errors, 0.02 if self.is_classification else 0.005
        self.noise_variance = loo_errors.mean() + self.noise_floor
        self.Y_scale = np.sqrt(Y_variances)
        # The linear nodes and the nonlinear nodes each get a total variance of 1.
        self.is_linear = get_linear_node_mask(layer)
        self.H_scale = np.sqrt(
            [H.var(axis=0)[self.is_linear == is_linear].sum() for is_linear in self.is_linear]
        )
        self.beta = self.H_scale[:, None] * fit_elm(H, Y, alpha, True).weights / self.Y_scale
        self.intercept = (Y.mean(axis=0) - self.Y_mean) / self.Y_scale
        self.class_codes = (2 * np.eye(self.n_outputs) - 1 - self.Y_mean) / self.Y_scale
        self.H_source = self.compute_features(layer, X)

    def compute_features(self, layer, X):
        """Return the standardized hidden outputs."""
        return (compute_hidden_output(layer, X) - self.H_mean) / self.H_scale

    def unstandardize_scores(self, scores):
        return self.Y_scale * scores + self.Y_mean

    def predict_source(self, H):
        return H @ self.beta + self.intercept

    def compute_kernel(self, prior, A, B):
        score_kernel = self.predict_source(A) @ self.predict_source(B).T / self.n_outputs
        node_variances = np.where(self.is_linear, prior.linear_variance, prior.nonlinear_variance)
        return (
            prior.intercept_variance
            + prior.score_variance * score_kernel
            + A * node_variances @ B.T
        )

    def compute_covariance(self, prior, observations):
        noise = np.diag(prior.noise_variance / observations.sample_weight)
        return self.compute_kernel(prior, observations.H, observations.H) + noise

    def predict_posterior_mean(self, prior, observations, H):
        residuals = observations.Y - prior.source_scale * self.predict_source(observations.H)
        dual_coef = np.linalg.solve(self.compute_covariance(prior, observations), residuals)
        return (
            prior.source_scale * self.predict_source(H)
            + self.compute_kernel(prior, H, observations.H) @ dual_coef
        )

    def list_candidate_variances(self):
        """Return one row of five variances per candidate: the Halton points, then the extremes."""
        low, high = (CLASSIFICATION_BOUNDS if self.is_classification else REGRESSION_BOUNDS).T
        regular = 10 ** (low + (high - low) * HALTON_POINTS) * [1, 1, 1, 1, self.noise_variance]
        if self.is_classification:
            midpoint = 10 ** ((low + high) / 2)
            extreme = [midpoint * [s, s, s, s, self.noise_variance] for s in (3e-2, 3e-3, 3e-4)]
        else:
            extreme = [[1, 0.1, 1, 0.1, noise] for noise in (1e-2, 1e-4, 1e-6, 1e-8)]
        return np.vstack([regular, extreme])

    def average_priors(self, observations, power=1):
        """Return the log marginal likelihood, and the Prior averaged over its posterior."""
        H, Y, sample_weight = observations
        candidates, C = self.list_candidate_variances(), Y.shape[1]
        degrees_of_freedom, log_prior_slope = (20, 2) if self.is_classification else (4, 8)
        is_regular = np.arange(len(candidates)) < len(HALTON_POINTS)
        log_posterior = np.where(is_regular, 0, -3)[:, None] + log_prior_slope * SOURCE_SCALES
        for row, variances in zip(log_posterior, candidates, strict=True):
            distribution = multivariate_t(
                shape=self.compute_covariance(Prior(*variances), observations),
                df=degrees_of_freedom,
                allow_singular=True,
            )
            log_likelihoods = [
                np.mean(distribution.logpdf((Y - scale * self.predict_source(H)).T))
                for scale in SOURCE_SCALES
            ]
            row += power * np.sqrt(C - self.is_classification) * np.array(log_likelihoods)
        posterior_weights = softmax(log_posterior)
        source_scale = posterior_weights.sum(axis=0) @ SOURCE_SCALES
        if self.is_classification:
            proportions = np.bincount(Y.argmax(axis=1), sample_weight) / sample_weight.sum()
            balance = (1 / np.sum(proportions**2) - 1) / (C - 1)
            source_scale *= 1 - 0.4 * balance * len(Y) / (len(Y) + 10)
        mean_variances = np.exp(posterior_weights.sum(axis=1) @ np.log(candidates))
        return logsumexp(log_posterior), Prior(*mean_variances, source_scale)

    def count_effective_rows(self, H):
        nonlinear = H[:, ~self.is_linear]
        return np.sum(1 / np.exp(-cdist(nonlinear, nonlinear, "sqeuclidean") / 0.5).sum(axis=1))

    def compute_source_fractions(self, observations):
        """Return each output's probability of no change."""
        H, Y, sample_weight = observations
        residuals, m = Y - self.predict_source(H), self.count_effective_rows(H)
        errors = np.average(residuals**2, 0, sample_weight) + self.noise_floor
        if self.is_classification:
            ratios = errors.mean() / self.noise_variance
            pairs = np.triu(np.outer(self.class_proportions, self.class_proportions), 1)
            labeled = np.unique(Y.argmax(axis=1))
            coverage = max(pairs[np.ix_(labeled, labeled)].sum() / pairs.sum(), 0.02)
            factor = (self.n_outputs - 1) * coverage
        else:
            variances = np.diag(np.cov(residuals.T, aweights=sample_weight))
            unchanged = np.sqrt(self.loo_errors * np.minimum(self.loo_errors, variances))
            ratios, factor = errors / (unchanged + self.noise_floor), 1
        excess = (m * np.maximum(ratios - 1, 0) + 2 * 0.3) / (m + 2)
        return 1 / (1 + m * excess * factor * (1 + (len(Y) / 128) ** 2))

    def list_output_corrections(self, observations):
        """Return (shift, gain) for y = shift + gain · y', by name."""
        corrections = {"": (0, 1)}
        if self.is_classification:
            return corrections
        H, Y, sample_weight = observations
        F = self.predict_source(H)
        y_mean, f_mean = (np.average(values, 0, sample_weight) for values in (Y, F))
        shift = np.where(abs(y_mean - f_mean) > 3, y_mean - f_mean, 0)
        if shift.any():
            corrections[", offset of y"] = shift, 1
        covariance = np.cov(Y.T, F.T, aweights=sample_weight, bias=True)
        y_std, f_std = np.split(np.sqrt(np.diag(covariance)), 2)
        has_gain = (
            (np.diag(covariance, self.n_outputs) > 0.7 * y_std * f_std)
            & (f_std**2 > self.noise_variance)
            & (abs(np.log(y_std / f_std)) > np.log(3))
        )
        if has_gain.any():
            gain = np.where(has_gain, y_std / f_std, 1)
            corrections[", unit of y"] = np.where(has_gain, y_mean - gain * f_mean, shift), gain
        return corrections

    def downweight_outliers(self, observations):
        """Return the sample weights after adding noise variance to each outlier, largest first."""
        outlier_prior = Prior(1, 0.03, 0.03, 0.03, self.noise_variance)
        covariance = self.compute_covariance(outlier_prior, observations)
        residuals = observations.Y - self.predict_source(observations.H)
        if not self.is_classification:
            residuals -= np.median(residuals, axis=0)
        n = len(residuals)
        added_variances = np.zeros(n)
        for _ in range((n + 1) // 4):
            precision = np.linalg.inv(covariance + np.diag(added_variances))
            # With a = K⁻¹r, row i's squared studentized leave-one-out residual is a_i² / (K⁻¹)_ii.
            studentized_sq = ((precision @ residuals) ** 2).mean(axis=1) / np.diag(precision)
            mahalanobis_sq = np.mean(np.diag(residuals.T @ precision @ residuals))
            index = studentized_sq.argmax()
            inlier_variance = (1 + max(mahalanobis_sq - studentized_sq[index], 0)) / n
            if studentized_sq[index] <= 16 * inlier_variance:
                break
            added_variances[index] += (
                studentized_sq[index] / precision[index, index] / min(inlier_variance, 1)
            )
        return 1 / (1 / observations.sample_weight + added_variances / self.noise_variance)

    def replace_scaling(self, center, gain=1):
        layer = copy(self.layer)
        layer.center_, layer.scale_ = center, gain * layer.scale_
        return layer

    def correct_offset(self, X, y, sample_weight, fraction):
        """Return the layer that subtracts `fraction` of the target's offset in X, given y."""
        if not self.is_classification:
            inverse_model = fit_elm(self.y_source, self.X_source, 0, True)
            offset = np.average(X - inverse_model.predict(y), 0, sample_weight)
            return self.replace_scaling(self.layer.center_ + fraction * offset)
        class_offsets = [
            np.average(X[y == label], 0, sample_weight[y == label])
            - self.X_source[self.y_source == label].mean(0)
            for label in set(y)
        ]
        offset, scale = np.mean(class_offsets, axis=0), self.layer.scale_
        squared_norm = np.sum((offset * scale) ** 2)
        offset_variances = np.var(class_offsets, axis=0, ddof=1) / len(class_offsets)
        shrinkage = max(1 - np.sum(offset_variances * scale**2) / squared_norm, 0)
        return self.replace_scaling(self.layer.center_ + fraction * shrinkage * offset)

    def match_moments(self, X, fraction):
        """Return the layer that matches the source's moments, and whether a gain is extreme."""
        source_variances, target_variances = (
            rows.var(axis=0) * self.layer.scale_**2 for rows in (self.X_source, X)
        )
        common = np.log(np.median(source_variances) / np.median(target_variances)) / 2
        common *= abs(common) > 1.5
        floor = 0.3**2 * np.median(source_variances)
        ratios = (source_variances + floor) / (np.exp(2 * common) * target_variances + floor)
        log_gains = np.log(ratios) / 2
        moderate = np.where(log_gains < -1.5, 0, log_gains)
        extreme = common + log_gains - moderate
        is_extreme = bool(common or np.any(log_gains < -1.5))
        fraction = 1 if is_extreme else fraction
        shrinkage = np.mean(moderate**2) / (np.mean(moderate**2) + 0.25**2)
        gain = np.exp(fraction * shrinkage * moderate + extreme)
        source_mean = self.X_source.mean(axis=0)
        mean = source_mean + fraction * (X.mean(axis=0) - source_mean)
        center = mean - (source_mean - self.layer.center_) / gain
        return self.replace_scaling(center, gain), is_extreme

    def list_layers(self, X_all, y, observations, fraction):
        """Return (layer, log prior) for each input correction, by name. Labeled rows are first."""
        _, Y, sample_weight = observations
        X_all = normalize_rows(X_all, self.layer.scaling_)
        layers = {"offset": (self.correct_offset(X_all[: len(y)], y, sample_weight, fraction), 0)}
        matched, is_extreme = self.match_moments(X_all, fraction)
        y_variance = np.diag(np.cov(Y.T, aweights=sample_weight, bias=True)).mean()
        if len(X_all) > len(y) or (is_extreme and y_variance > 0.2):
            layers["moments"] = matched, -6 if self.is_classification else -4 * is_extreme
        return layers

    def make_pseudo_observations(self, y, sample_weight, H_target_mean):
        """Return one row per class, halfway from its source mean to `H_target_mean`."""
        counts = np.bincount(y, sample_weight, self.n_outputs)
        expected_proportions = np.minimum(
            self.class_proportions / self.class_proportions[counts > 0].sum(),
            1 / np.count_nonzero(counts),
        )
        class_means = np.array(
            [self.H_source[self.y_source == label].mean(axis=0) for label in range(self.n_outputs)]
        )
        if not counts.all():
            H_target_mean = H_target_mean - np.average(class_means, 0, counts)
        return Observations(
            (class_means + H_target_mean) / 2,
            self.class_codes,
            np.where(counts, 1, 1.5 * sample_weight.sum() * expected_proportions),
        )

    def predict_with_graph(self, prior, observations, y, H, H_test):
        """Add class centroids in two rounds, then distill the propagation into a ridge model."""
        affinities, augmented = build_normalized_affinities(H), observations
        for _ in range(2):
            scores = self.predict_posterior_mean(prior, augmented, H)
            scores = self.unstandardize_scores(propagate(affinities, scores))
            memberships = np.maximum(1 + (scores - scores.max(axis=1, keepdims=True)) / 0.02, 0)
            memberships /= memberships.sum(axis=1, keepdims=True)
            memberships[: len(y)] = np.eye(self.n_outputs)[y]
            counts = memberships.sum(axis=0)
            augmented = observations + Observations(
                memberships.T @ H / counts[:, None], self.class_codes, 5 * counts / (counts + 5)
            )
        scores = self.predict_posterior_mean(prior, augmented, H)
        correction = fit_elm(H, propagate(affinities, scores) - scores, 0.2, True)
        return self.predict_posterior_mean(prior, augmented, H_test) + correction.predict(H_test)

    def average_with_graph(self, prior, observations, y, H, H_test):
        """Return the average of the labels-only model and the graph's, by the graph fraction."""
        H_labeled, _, sample_weight = observations
        labels_only = observations + self.make_pseudo_observations(
            y, sample_weight, np.average(H_labeled, 0, sample_weight)
        )
        scores = self.predict_posterior_mean(prior, labels_only, H_test)
        if len(H) == len(y):
            return scores
        affinities = build_normalized_affinities(H)
        F = self.predict_posterior_mean(prior, labels_only, H)
        F -= F.mean(axis=0)
        fraction = np.clip((np.sum(F * (affinities @ F)) / np.sum(F**2) - 0.45) / 0.25, 0, 1)
        smoothing = (propagate(affinities, H) - H)[: len(y)]
        observations = observations._replace(H=H_labeled + min(len(y) / 20, 1) * smoothing)
        prior = self.average_priors(observations)[1]
        observations += self.make_pseudo_observations(y, sample_weight, H.mean(axis=0))
        graph_scores = self.predict_with_graph(prior, observations, y, H, H_test)
        return fraction * graph_scores + (1 - fraction) * scores

    def adapt(self, X, y, sample_weight, X_unlabeled, X_test, allow_rescaling=True):
        """Return the scores at X_test, and the name of the selected corrections."""
        Y = self.class_codes[y] if self.is_classification else (y - self.Y_mean) / self.Y_scale
        plain = Observations(
            self.compute_features(self.layer, X), Y, sample_weight / sample_weight.mean()
        )
        plain = plain._replace(sample_weight=self.downweight_outliers(plain))
        source_fractions, (n, C) = self.compute_source_fractions(plain), Y.shape
        X_all = X if X_unlabeled is None else np.vstack([X, X_unlabeled])
        layers = {"none": (self.layer, 0)}
        if allow_rescaling:
            layers |= self.list_layers(X_all, y, plain, 1 - np.min(source_fractions))
        H = {name: self.compute_features(layer, X) for name, (layer, _) in layers.items()}
        is_tempered = not self.is_classification and n < 128
        power = max(map(self.count_effective_rows, H.values())) / n if is_tempered else 1
        log_posterior, hypotheses = {}, {}
        for name, (layer, log_prior) in layers.items():
            corrections = self.list_output_corrections(plain._replace(H=H[name]))
            for suffix, (shift, gain) in corrections.items():
                observations = Observations(H[name], (Y - shift) / gain, plain.sample_weight)
                log_evidence, prior = self.average_priors(observations, power)
                log_evidence -= power * np.sqrt(C) * (n - 1) * np.mean(np.log(gain))
                log_posterior[name + suffix] = log_evidence + log_prior - 4 * bool(suffix)
                hypotheses[name + suffix] = layer, observations, prior, shift, gain
        selected = max(log_posterior, key=log_posterior.get)

        layer, observations, prior, shift, gain = hypotheses[selected]
        H_all, H_test = (self.compute_features(layer, rows) for rows in (X_all, X_test))
        if self.is_classification:
            scores = self.average_with_graph(prior, observations, y, H_all, H_test)
        else:
            scores = self.predict_posterior_mean(prior, observations, H_test)
        scores += source_fractions * (self.predict_source(H_test) - scores)
        return self.unstandardize_scores(shift + gain * scores), selected
