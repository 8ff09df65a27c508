"""Optuna's own tests of a sampler, for pytest."""

import pytest
from optuna.testing import pytest_samplers as cases

from sapeo.optuna import SapeoSampler


class TestSampler(cases.BasicSamplerTestCase, cases.RelativeSamplerTestCase, cases.MultiObjectiveSamplerTestCase):
    @pytest.fixture
    def sampler(self):
        return SapeoSampler
