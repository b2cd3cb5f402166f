import pytest

from trainer.adaptation.budget import Sizes
from trainer.adaptation.speed import Costs


@pytest.mark.parametrize("seconds", [400, 2700, 30_000])
@pytest.mark.parametrize("costs", [Costs(0.3, 0.1, 0.1, 3), Costs(0.8, 2.5, 2.5, 3)], ids=["short", "long"])
@pytest.mark.parametrize("folds", [1, 5])
def test_the_plan_fits_the_time_and_wastes_no_fold(seconds, costs, folds):
    sizes = Sizes(10, 10, max(2, folds), 900).within(seconds, costs, min(2, folds))
    assert sizes.scoring_seconds(costs) + 2 * sizes.runs * sizes.run_seconds(costs) <= seconds
    assert sizes.runs >= min(2, folds)
    assert seconds < 30_000 or sizes[2:] == (max(2, folds), 900)
