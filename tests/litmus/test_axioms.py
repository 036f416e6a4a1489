"""The enumerator against outcomes worked out from the text of the ISA."""

import re

import pytest

from .axioms import allowed, as_ptx, interleaved
from .kernels import kernel
from .shapes import SCOPES, SHAPES, TESTS, Litmus

ALLOWED = {
    "MP relaxed gpu block": "nothing synchronises",
    "MP release_only gpu apart": "8.9.4 wants an acquire pattern too",
    "MP acquire_only gpu apart": "8.9.4 wants a release pattern too",
    "MP release_acquire cta cluster": "the write is not observed: the two are not morally strong",
    "MP narrow_sc_fences cluster apart": "the fences are not morally strong",
    "SB release_acquire sys block": "no read sees a write, so nothing synchronises",
    "SB acq_rel_fences sys block": "8.10.6 says so",
    "WRC acquire_only gpu apart": "the middle thread releases nothing",
    "IRIW release_acquire gpu apart": "each write causes only the reads of the thread that saw it",
    "IRIW acq_rel_fences gpu apart": "likewise",
    "2+2W release_acquire gpu apart": "no read, so no causality between the threads",
    "CoRR relaxed cta apart": "8.10.5 binds only what is morally strong",
}
FORBIDDEN = {
    "MP release_acquire cta block": "Wx causes Rx, which cannot then read an older write (8.10.6)",
    "MP acq_rel_fences cluster cluster": "likewise, by the third pattern of each kind in 8.8",
    "SB sc_fences gpu apart": "one fence synchronises with the other (8.9.3)",
    "SB seq_cst cta block": "there is a fence.sc before each access",
    "WRC release_acquire gpu apart": "base causality order is transitive (8.9.5)",
    "WRC acq_rel_fences gpu apart": "Wx is observed by a read that precedes the last Rx (8.9.5)",
    "IRIW sc_fences gpu apart": "the write seen before the first fence causes the read after the second",
    "2+2W sc_fences gpu apart": "the write before the first fence precedes that after the second (8.10.1)",
    "CoRR relaxed gpu apart": "8.10.5",
    "CoWR relaxed gpu apart": "8.10.5",
    "CoRW relaxed gpu apart": "8.10.5",
    "CoWW relaxed gpu apart": "8.10.5",
}


@pytest.mark.parametrize("name", ALLOWED | FORBIDDEN)
def test_the_weak_outcome_is_judged_as_the_text_judges_it(name):
    test = Litmus(*name.split())
    assert (test.weak in allowed(test)) == (name in ALLOWED), (ALLOWED | FORBIDDEN)[name]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_interleaving_is_allowed_and_sc_fences_allow_no_more(shape):
    fenced = Litmus(shape, "sc_fences", "gpu", "apart")
    ordinary = interleaved(fenced)
    assert fenced.weak not in ordinary
    assert allowed(fenced) == allowed(fenced._replace(order="seq_cst")) == ordinary
    assert all(allowed(test) >= ordinary for test in TESTS if test.shape == shape)


@pytest.mark.xdist_group("litmus seq_cst")
@pytest.mark.parametrize("scope", SCOPES)
def test_seq_cst_compiles_to_what_the_enumerator_assumes(scope):
    test = Litmus("SB", "seq_cst", scope, "apart")
    opcodes = {"W": "st", "R": "ld", "F": "fence"}
    expected = [f"{opcodes[op.kind]}.{op.order}.{op.scope}" for op in as_ptx(test.operations)]
    assert re.findall(rf"(?:st|ld|fence)\.\w+\.{scope}", kernel(test).ptx()) == expected
