"""The output layer of Nakashole (2018): d_t = softmax(W [v_m; v_ca; v_s; d_(t-1)])."""

from torch import Tensor, nn

from .dropout import apply_dropout
from .recurrence import OutputRecurrence, TeacherForcedRecurrence


class TagHead(nn.Module):
    """Predicts BIO tags: O, then B and I of each label."""

    def __init__(
        self, input_width: int, label_count: int, *, output_recurrence: bool, teacher_forcing: bool
    ) -> None:
        super().__init__()
        tag_count = 2 * label_count + 1
        self.output = nn.Linear(input_width, tag_count)
        recurrence = TeacherForcedRecurrence if teacher_forcing else OutputRecurrence
        self.recurrence = recurrence(tag_count) if output_recurrence else None

    def forward(
        self, states: Tensor, lengths: Tensor, gold_tags: Tensor | None = None, dropout: float = 0.0
    ) -> Tensor:
        """Return log d_t, (words, tags). In training, `gold_tags` has the same shape."""
        scores = self.output(apply_dropout(states, dropout))
        if self.recurrence:
            return self.recurrence(scores, lengths, gold_tags)
        return scores.log_softmax(dim=1)
