import pytest

# So that a failure in a helper shows its values.
pytest.register_assert_rewrite("programs", "sdks", "subsets")
