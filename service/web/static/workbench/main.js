// The workbench: data comes in, the form turns it into a job, and the result and the lists follow that.

import { call } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { currentDataset, gateOn, offer, readRequest } from "./analysis.js";
import { forgetDataset, onDataset, useDataset } from "./data.js";
import { listedDataset, refreshRecent, watchRecent } from "./recent.js";
import { clearResult, isShown, showJob } from "./result.js";

function follow(start) {
  showJob(start, {
    onChange: refreshRecent,
    findDataset: (id) => (id === currentDataset()?.id ? currentDataset() : listedDataset(id)),
    gateOn(request, column, limits) {
      run(gateOn(request, column, limits));
      byId("result").focus({ preventScroll: true }); // The button that had the focus is gone.
    },
  });
  byId("result").scrollIntoView({ block: "nearest" });
}

/** Run what the form says, once any change to it is done. */
function run(change) {
  follow(async () => {
    await change;
    const { kind, request } = await readRequest();
    return call("POST", `/v1/jobs/${kind}`, { json: request });
  });
}

onDataset((dataset) => {
  offer(dataset);
  if (dataset) run();
  else clearResult();
});

byId("analysis").onsubmit = (event) => {
  event.preventDefault();
  run();
};

watchRecent({
  showJob: (job) => follow(() => job),
  useDataset,
  deleted(record) {
    if (record.id === currentDataset()?.id) forgetDataset();
    if (isShown(record)) clearResult();
  },
});
