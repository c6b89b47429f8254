"""Fits the weights of a letter's confidence, and checks those in use on other manuscripts.

Errors are put into real transcriptions. A letter is right if it is no such error, and lies where it lay without them.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.common import use_one_core
from benchmarks.letters_data import manuscripts, transcribed_page
from gpustroke.letters.spelling import spell
from gpustroke.letters.transcribed import place_letters
from gpustroke.synthetic.cursive import with_errors

WRONG_LETTERS, WRONG_LINES = 0.05, 0.05


def judged_letters(image, random, wrong_lines):
    """The evidence and the confidence of each letter that has a box, and whether it is right."""
    grey, lines = transcribed_page(image)
    lines = [replace(line, text=" ".join(map(_bare, line.text.split()))) for line in lines]
    clean = place_letters(grey, lines)
    places = zip(clean.lines, clean.alignment.letters, clean.boxes, strict=True)
    true_boxes = {(line, letter.place): box for line, letter, box in places}
    spoiled = [with_errors(line.text, WRONG_LETTERS, "eiatusonrclmdp", random) for line in lines]
    for number in np.flatnonzero(random.random(len(lines)) < wrong_lines):
        spoiled[number] = (lines[number - 1].text, [-1] * len(lines[number - 1].text))
    placed = place_letters(grey, [replace(line, text=text) for line, (text, _) in zip(lines, spoiled, strict=True)])
    origins = zip(placed.lines, placed.alignment.letters, strict=True)
    truth = np.array([true_boxes.get((line, spoiled[line][1][each.place]), [np.nan] * 4) for line, each in origins])
    centres = (placed.boxes[:, :2] + placed.boxes[:, 2:]) / 2
    is_right = ((centres >= truth[:, :2]) & (centres <= truth[:, 2:])).all(axis=1)
    judged = np.column_stack([placed.alignment.evidence, placed.alignment.confidences, is_right])
    return judged[np.isfinite(centres[:, 0])]


def _bare(word):
    return "".join(letter.shape[0] for letter in spell(word))


def judged_set(is_held_out, random):
    """The first page of each manuscript, and every third once more with all its lines wrong."""
    firsts = [images[0] for images in manuscripts(is_held_out).values()]
    cases = [(image, WRONG_LINES) for image in firsts] + [(image, 1) for image in firsts[::3]]
    return np.vstack([judged_letters(image, random, wrong_lines) for image, wrong_lines in cases])


def main():
    use_one_core()
    random = np.random.default_rng(0)
    fitted = judged_set(False, random)
    model = LogisticRegression(C=10, max_iter=1000).fit(fitted[:, :-2], fitted[:, -1])
    print(f"Weights {model.coef_[0].round(2)} and bias {model.intercept_[0]:.2f}, from {len(fitted):,} letters")
    confidences, is_right = judged_set(True, random)[:, -2:].T
    print(f"Held out: {is_right.mean():.1%} right; area under the ROC curve {roc_auc_score(is_right, confidences):.3f}")
    bands = pd.cut(confidences, [0, 0.2, 0.5, 0.8, 0.95, 1])
    print(pd.Series(is_right).groupby(bands, observed=True).agg(["size", "mean"]).round(3))


if __name__ == "__main__":
    main()
