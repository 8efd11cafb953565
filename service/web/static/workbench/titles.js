// What to call a job in the list. The service lists only its kind, so the tab remembers the headlines it has shown.

const KINDS = {
  density: "Density",
  bandwidth: "Bandwidth",
  knn: "Classification",
  regression: "Curve fit",
  histogram: "Histogram",
  mise: "Mixture errors",
};

export const kindTitle = (kind) => KINDS[kind] ?? kind;

export const jobTitle = ({ id, kind }) => sessionStorage.getItem(`title-${id}`) ?? kindTitle(kind);

export const rememberTitle = ({ id }, title) => sessionStorage.setItem(`title-${id}`, title);
