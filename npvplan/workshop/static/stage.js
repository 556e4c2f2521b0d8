// Sizes the text of the stage: as large as it can be while all of it is in view.

const SMALLEST = 0.875; // in rem. Past this, the page scrolls
const LARGEST = 1.5;
const STEP = 0.03125;
let size = LARGEST;

// The search starts from the last size, since one move of a slider seldom changes it.
export function fitStage() {
  const stage = document.getElementById("stage");
  const fitsAt = (rem) => {
    stage.style.setProperty("--fitted", `${rem}rem`);
    return stage.getBoundingClientRect().bottom + scrollY <= innerHeight + 1;
  };
  while (size < LARGEST && fitsAt(size + STEP)) size += STEP;
  while (!fitsAt(size) && size > SMALLEST) size -= STEP;
}
