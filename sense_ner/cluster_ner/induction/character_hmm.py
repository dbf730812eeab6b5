"""Clark's prior on spelling: a hidden Markov model of characters for each class."""

from collections.abc import Sequence

import numpy as np

from ...text.batch import Ints
from .compiled import jit

STATE_COUNT = 5
_MAX_WORD_LENGTH = 30
"""A longer word is truncated in the middle."""
_SMOOTHING = 0.01


class CharacterHMMs:
    """`transitions` is (from, to, class), in which state STATES is both the start and the end.

    `emissions` is (letter, state, class). Classes come last so that one pass scores them all.
    """

    def __init__(self, words: Sequence[str], classes: int, rng: np.random.Generator) -> None:
        half = _MAX_WORD_LENGTH // 2
        words = [w if len(w) <= _MAX_WORD_LENGTH else w[:half] + w[-half:] for w in words]
        alphabet, self.letters = np.unique(list(map(ord, "".join(words))), return_inverse=True)
        self.starts = np.cumsum([0, *map(len, words)])
        self._set_parameters(
            rng.uniform(0.5, 1.5, (STATE_COUNT + 1, STATE_COUNT + 1, classes)),
            rng.uniform(0.5, 1.5, (len(alphabet), STATE_COUNT, classes)),
        )

    def compute_log_probabilities(self, word: int) -> np.ndarray:
        """log P(spelling | class) for each class."""
        letters = self.letters[self.starts[word] : self.starts[word + 1]]
        return _run_forward(letters, self.transitions, self.emissions)

    def update_parameters(self, classes: Ints) -> None:
        """One EM step of each model on the words in its class, which count once each."""
        transitions, emissions = _compute_expected_counts(
            self.letters, self.starts, classes, self.transitions, self.emissions
        )
        self._set_parameters(transitions + _SMOOTHING, emissions + _SMOOTHING)

    def _set_parameters(self, transitions: np.ndarray, emissions: np.ndarray) -> None:
        transitions[STATE_COUNT, STATE_COUNT] = 0
        self.transitions = transitions / transitions.sum(axis=1, keepdims=True)
        self.emissions = emissions / emissions.sum(axis=0, keepdims=True)


@jit
def _run_forward(letters: Ints, transitions: np.ndarray, emissions: np.ndarray) -> np.ndarray:
    alpha = transitions[STATE_COUNT, :STATE_COUNT] * emissions[letters[0]]
    following = np.empty_like(alpha)
    for letter in letters[1:]:
        for next_state in range(STATE_COUNT):
            for k in range(alpha.shape[1]):
                total = 0.0
                for state in range(STATE_COUNT):
                    total += alpha[state, k] * transitions[state, next_state, k]
                following[next_state, k] = total * emissions[letter, next_state, k]
        alpha, following = following, alpha
    return np.log((alpha * transitions[:STATE_COUNT, STATE_COUNT]).sum(axis=0) + 1e-300)


@jit
def _compute_expected_counts(
    letters: Ints, starts: Ints, classes: Ints, transitions: np.ndarray, emissions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Baum-Welch. The start and the end are positions 0 and length + 1, in state STATES."""
    transition_counts, emission_counts = np.zeros_like(transitions), np.zeros_like(emissions)
    for word in range(len(starts) - 1):
        k, word_letters = classes[word], letters[starts[word] : starts[word + 1]]
        emitted, alpha, beta = np.zeros((3, len(word_letters) + 2, STATE_COUNT + 1))
        alpha[0, STATE_COUNT] = beta[-1, STATE_COUNT] = emitted[-1, STATE_COUNT] = 1
        for t in range(1, len(word_letters) + 2):
            for next_state in range(STATE_COUNT + 1):
                if t <= len(word_letters) and next_state < STATE_COUNT:
                    emitted[t, next_state] = emissions[word_letters[t - 1], next_state, k]
                for state in range(STATE_COUNT + 1):
                    alpha[t, next_state] += (
                        alpha[t - 1, state]
                        * transitions[state, next_state, k]
                        * emitted[t, next_state]
                    )
        total = alpha[-1, STATE_COUNT] + 1e-300
        for t in range(len(word_letters), -1, -1):
            for state in range(STATE_COUNT + 1):
                for next_state in range(STATE_COUNT + 1):
                    backward_term = (
                        transitions[state, next_state, k]
                        * emitted[t + 1, next_state]
                        * beta[t + 1, next_state]
                    )
                    beta[t, state] += backward_term
                    transition_counts[state, next_state, k] += (
                        alpha[t, state] * backward_term / total
                    )
                if t and state < STATE_COUNT:
                    emission_counts[word_letters[t - 1], state, k] += (
                        alpha[t, state] * beta[t, state] / total
                    )
    return transition_counts, emission_counts
