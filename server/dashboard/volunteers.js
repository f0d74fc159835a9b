// Credit by volunteer, in one search at a time.
import { blank, element, figure, foreign, progress } from "./dom.js";
import { count, counted, percent, quantity } from "./format.js";
import { list } from "./list.js";
import { picker } from "./picker.js";

const pick = picker("#volunteers");
let unit = "";

/** @param {VolunteerRow} volunteer */
function row({ id, rank, name, standing, workers, work, share, units_done }) {
  const units = `${counted(units_done, "unit")} in all searches`;
  return element(
    "tr",
    { "data-key": id },
    element(
      "td",
      { class: "name" },
      element("span", { class: "rank" }, count(rank)),
      foreign(name),
      standing !== "good" && element("span", { class: "tag bad" }, standing),
    ),
    figure(count(workers)),
    work ? element("td", { class: "figure", title: units }, `${quantity(work)} ${unit}`) : blank(),
    figure(progress(share, percent(share))),
  );
}

const refreshList = list("volunteers", "No one has joined yet.", (view) =>
  view.volunteers.map(row),
);

/** @param {Summary} summary */
export function refreshVolunteers({ searches }) {
  const chosen = pick(searches);
  unit = chosen.unit;
  // A search without a unit is one that this coordinator does not know.
  return refreshList({ search: unit && chosen.search });
}
