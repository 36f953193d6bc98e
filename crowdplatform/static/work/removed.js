// A question that the requester removes in mid-HIT is no longer shown, but its answer is still paid.

/** Ticks the hidden box of each removed question that the draft has an answer for. */
export function claimRemoved(form, draft) {
  for (const box of form.querySelectorAll("[name=answered]")) {
    const state = draft.answers[box.value];
    if (state && !state.passed) box.checked = true;
  }
}

export function isRemoved(form, key) {
  return [...form.querySelectorAll("[name=answered]")].some(({ value }) => value === key);
}
