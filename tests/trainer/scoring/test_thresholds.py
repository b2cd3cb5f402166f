import numpy as np
import pytest

from trainer.model.calibration import Calibration
from trainer.model.decoding import Candidate
from trainer.scoring.thresholds import Cases, calibration_error


def cases(leads, gains):
    gains = np.array(gains, float)
    return Cases([Candidate("x", 0, 1, lead, 0) for lead in leads], np.array(leads, float), gains, gains > 0)


def test_the_threshold_lies_where_answering_stops_paying():
    assert cases([-5, -1, -3, -9, -np.inf], [-100, 100, 50, 20, 0]).best_threshold() == 4
    assert cases([12, 10, 9], [100, -100, 150]).best_threshold() == 0


def test_each_precision_is_reached_at_its_threshold():
    rng = np.random.default_rng(0)
    leads = rng.normal(0, 4, 300)
    held = cases(leads, rng.random(300) < 1 / (1 + np.exp(-leads)))
    precisions = held.precisions()
    assert precisions == sorted(precisions)
    assert precisions[0][0] < 0.6 < 0.95 < precisions[-1][0]
    for precision, threshold in precisions:
        answered = -leads <= threshold
        assert held.right[answered].mean() >= precision
        assert answered.sum() >= 10


def drawn(seed, share_weight):
    rng = np.random.default_rng(seed)
    leads, shares = rng.normal(3, 5, 2000), -rng.exponential(1, 2000)
    chances = 1 / (1 + np.exp(2 - 0.6 * (leads + share_weight * shares)))
    return [Candidate("x", 0, 1, *each) for each in zip(leads, shares, strict=True)], rng.random(
        2000
    ) < chances


def test_a_fitted_score_is_a_chance_on_fresh_cases():
    fitted, (fresh, right) = Calibration.fit(*drawn(0, 2)), drawn(1, 2)
    assert fitted == pytest.approx((0.6, 2, -2), rel=0.25)

    def error(calibration):
        return calibration_error(np.array([calibration.answer(each, 0).score for each in fresh]), right)

    assert error(fitted) < 0.03 < 0.15 < error(Calibration())


@pytest.mark.parametrize("right", [None, True, False])
def test_no_sample_makes_a_stronger_span_score_lower(right):
    candidates, drawn_right = drawn(0, -3)
    fitted = Calibration.fit(candidates[:50], drawn_right[:50] if right is None else np.full(50, right))
    assert np.isfinite(fitted).all()
    assert fitted.slope > 0 <= fitted.share_weight
