import pytest
import torch

from lantern_training.rows import baseline, learn


@pytest.fixture(scope="module", autouse=True)
def quick_training():
    """On a busy machine, torch's threads wait for each other longer than they work."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learn, "FILTERS", 20)
        patch.setattr(baseline, "REPORTING_SECONDS", 0)
        yield
    torch.set_num_threads(threads)
