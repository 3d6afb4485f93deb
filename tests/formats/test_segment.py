import pytest

from xlal.text.segment import segment


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Juma na J. K. Nyerere walifika. Leo", "Dr. Juma na J. K. Nyerere walifika . | Leo"),
        ("Yuko U.S. Leo si U.S.", "Yuko U.S. Leo si U.S ."),
        ("Ilé-iṣẹ́ e-Goli", "Ilé - iṣẹ́ e - Goli"),
        ("‘Yan sanda da 'yan Kano", "‘Yan sanda da 'yan Kano"),
        ("Da 'yan ya ce 'Kano ta yi' kuma ‘Haba!’", "Da 'yan ya ce ' Kano ta yi ' kuma ‘ Haba ! ’"),
        ("K'iche' ak Ng'ang'a", "K'iche' ak Ng'ang'a"),
        ("ዘገባ፡ነው፡፡ ዛሬ ዓ.ም. ነው።", "ዘገባ ነው ፡፡ | ዛሬ ዓ.ም. ነው ።"),
        ("Kichwa\nhabari\r\n\nTena", "Kichwa | habari | Tena"),
        ("Ona https://a.ke/b-c, ada@b.ng...", "Ona https://a.ke/b-c , ada@b.ng ..."),
        ("ฉันรักกรุงเทพ", "ฉัน รัก กรุงเทพ"),
        (" \u200b\n", ""),
    ],
)
def test_words_and_sentences(text, expected):
    assert " | ".join(" ".join(sentence.words) for sentence in segment(text)) == expected


def test_offsets_count_code_points_from_the_sentence():
    second = segment("😀 Leo. 𞤀𞤣 😀 Kano")[1]
    assert (second.text, second.offsets) == ("𞤀𞤣 😀 Kano", ((0, 2), (3, 4), (5, 9)))


def test_wrapped_lines_are_joined():
    first, second = segment("Amina\nJuma alifika\n \nLeo", file="a.txt", wrapped=True)
    assert (first.words, first.origin.lines) == (("Amina", "Juma", "alifika"), [1, 2, 2])
    assert second.place() == "a.txt:4"
