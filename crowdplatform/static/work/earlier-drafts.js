// Tells the worker of each draft that they left in another HIT: where it is, or why it is gone.

import { element } from "./element.js";
import { stateOf } from "./sending.js";
import { gettext, ngettext } from "./text.js";

const ENDINGS = {
  submitted: gettext("That HIT has been submitted. Only the answers in that submit count."),
  returned: gettext("That HIT was returned, so they were not sent."),
  released: gettext("That HIT is no longer needed, since you sent the one before it."),
  removed: gettext("The requester has removed or changed its questions."),
  lapsed: gettext("That HIT closed when a later one also ran out of time, so they cannot be sent."),
  refused: gettext("That HIT is no longer open to you, so they cannot be sent."),
};

export async function report(draft, list) {
  const { state, project, is_held: isHeld } = await stateOf(draft.url);
  const { length } = Object.keys(draft.answers);
  // If the page has moved on meanwhile, the next one tells of it.
  if (!length || !list.isConnected) return;
  let hit = project ? gettext("an earlier HIT of %(project)s", { project }) : gettext("an earlier HIT");
  if (isHeld && state === "open") hit = gettext("your current HIT of %(project)s", { project });
  const notice = element("p", { className: "notice warn" });
  if (state in ENDINGS) {
    const left = ngettext("You left %(count)s answer in %(hit)s.", "You left %(count)s answers in %(hit)s.", length, { hit });
    notice.append(left, " ", ENDINGS[state]);
    draft.clear();
  } else {
    const link = element("a", { href: draft.url }, gettext("Open that HIT to submit or return it."));
    const unsent = ngettext("You have %(count)s unsent answer in %(hit)s.", "You have %(count)s unsent answers in %(hit)s.", length, { hit });
    notice.append(unsent, " ", link);
  }
  list.append(notice);
}
