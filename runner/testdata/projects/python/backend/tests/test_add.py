from example import add


def test_add():
    assert add(2, 3) == 5, "wrong sum"
