"""clang is shown `%%laneid` where nvcc takes `%laneid`, and nothing else changes."""

import pytest

from anywarp.frontend.source_rewriting import Overlay


def needs_copy(tmp_path, source):
    (tmp_path / "a.cu").write_text(source, encoding="utf-8")
    return Overlay(tmp_path / "copies").cover(str(tmp_path / "a.cu"))


@pytest.mark.parametrize(
    "source",
    [
        'asm volatile ("mov.u32 %0, %laneid;" : "=r"(n));',
        '#define READ(n) __asm__("mov." TYPE(32) \\\n " %0, %tid.x;" : "=r"(n))',
        'asm(R"(\n mov.u32 %0, %clock;\n)" : "=r"(n));',
    ],
)
def test_lone_percent_sign_is_doubled(tmp_path, source):
    assert needs_copy(tmp_path, source)


@pytest.mark.parametrize(
    "source",
    [
        'asm("mov.u32 %0, %%laneid;" : "=r"(n) : "r"(a %b));',
        'asm("movl %k1, %k0; jmp %l[out]" : "=r"(n) : "r"(m));',
        '#define NOP asm("mov %eax, %eax")\n#define SAY(x) x ? printf("%d", x) : 0',
        'printf("asm(%d): %s", n, text);',
    ],
)
def test_other_percent_signs_stay(tmp_path, source):
    assert not needs_copy(tmp_path, source)
