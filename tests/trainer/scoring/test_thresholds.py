import numpy as np
import pytest

from trainer.model.calibration import Calibration
from trainer.scoring.thresholds import Cases, calibration_error


def cases(leads, gains):
    gains = np.array(gains, float)
    return Cases(np.array(leads, float), gains, gains > 0)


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


def test_three_lucky_cases_do_not_move_the_steady_threshold():
    leads = [*np.linspace(4, 8, 20), 3, 0.1, 0, -0.1, -0.2, -0.3, *np.linspace(-0.4, -1, 20)]
    held = cases(leads, [1] * 20 + [1, -1, -1, 1, 1, 1] + [-1] * 20)
    assert -held.best_threshold() < 0 < 1 < -held.steady_threshold() < 3


def drawn(seed, slope=0.6):
    rng = np.random.default_rng(seed)
    leads = rng.normal(3, 5, 2000)
    return leads, rng.random(2000) < 1 / (1 + np.exp(2 - slope * leads))


def test_a_fitted_score_is_a_chance_on_fresh_cases():
    fitted, (fresh, right) = Calibration.fit(*drawn(0)), drawn(1)
    assert fitted == pytest.approx((0.6, -2), rel=0.25)

    def error(calibration):
        return calibration_error(np.array(list(map(calibration.chance, fresh))), right)

    assert error(fitted) < 0.03 < 0.15 < error(Calibration())


@pytest.mark.parametrize("right", [None, True, False])
def test_no_sample_makes_a_longer_lead_score_lower(right):
    leads, drawn_right = drawn(0, slope=-0.6)
    fitted = Calibration.fit(leads[:50], drawn_right[:50] if right is None else np.full(50, right))
    assert np.isfinite(fitted).all()
    assert fitted.slope > 0
