"""The two forms that a Gaussian policy's distribution takes."""

import tensorflow as tf
from tensorflow_probability import distributions


def full_gaussian(mean, covariance):
    return distributions.MultivariateNormalTriL(mean, tf.linalg.cholesky(covariance))


def diagonal_gaussian(mean, covariance):
    return distributions.Independent(distributions.Normal(mean, tf.linalg.diag_part(covariance) ** 0.5), 1)
