"""The notes that follow a finding's names back to a fixed number of lanes."""

import pytest

from anywarp.tools.findings import Place
from anywarp.tools.sanitize.diff.definitions import definition_notes


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("#if A\n#define W 32\n#else\n#define W 64\n#endif\nf(W);", [4, 2]),
        ("constexpr int a = 32, b = 2;\nint n = a * b;\nf(n);", [1]),
        ("int n = 7;\nn = (n + 31) & ~31;\nf(n);", [2]),
        ("__shared__ float part[32];\npart[lane] = 0;", [1]),
        ("int blocks = rows / 4;\nk<<<blocks, 128>>>();", [1]),
        ("int each = 8;\nint blocks = rows / each;\nk<<<blocks, 256>>>();", [1]),
        ("int n = 32;\nvoid g(const int* p, int n) {\nf(n);", []),
        ("__global__ void kernel(int* p) { p[32] = 0; }\nkernel<<<1, n>>>(p);", []),
        ("int n = 4;\na<<<1, 1>>>(n); b<<<1, 1>>>();", []),
        ("int n = 320; // 32\nf(n);", []),
        ('int n = 32;\nf(other.n, "n");', []),
    ],
)
def test_definitions_of_the_last_line(tmp_path, source, lines):
    (path := tmp_path / "a.cu").write_text(source)
    notes = definition_notes([Place(str(path), source.count("\n") + 1, 1)])
    assert [note.place.line for note in notes] == lines


def test_definition_in_a_header(tmp_path):
    (tmp_path / "a.cu").write_text('#include "a.h"\nf(kLanes);')
    (tmp_path / "a.h").write_text("static const unsigned kLanes = 1u << 5;")
    (note,) = definition_notes([Place(str(tmp_path / "a.cu"), 2, 1)])
    assert note.place.file == str(tmp_path / "a.h")


def test_an_edited_source_is_read_again(tmp_path):
    path = tmp_path / "a.cu"
    for source, lines in (("int n = 32;\nf(n);", [1]), ("int n = warpSize;\nf(n);", [])):
        path.write_text(source)
        assert [note.place.line for note in definition_notes([Place(str(path), 2, 1)])] == lines
