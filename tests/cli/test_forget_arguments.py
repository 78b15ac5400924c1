from tests.support import stdm


def test_text_from_a_terminal_in_another_encoding_is_refused(home):
    home.create()
    result = stdm(home, "forget", "--match", "M\udcfcller", "--yes")
    assert (result.status, "not UTF-8" in result.err) == (2, True)
