"""The paper's strategies on a stream of observations, in float64."""
