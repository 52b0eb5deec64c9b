"""A spec with no oracle: it says what must be true of the results, not how to compute them."""

from itertools import pairwise

from proofmark import law, spec


@spec
def encode(text: str) -> list[tuple[str, int]]: ...


@encode.ensures
def runs_are_as_long_as_they_can_be(text, result):
    return all(left != right for (left, _), (right, _) in pairwise(result))


@encode.ensures
def no_run_is_empty(text, result):
    return all(len(character) == 1 and length > 0 for character, length in result)


@law
def decode_undoes_encode(impl, text: str) -> bool:
    return impl.decode(impl.encode(text)) == text


encode.example("aab", returns=[("a", 2), ("b", 1)])
