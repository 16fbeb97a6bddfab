/** A race's clock, as the server last gave it. */
export class RaceClock {
  #zero = performance.now();

  get ms() {
    return performance.now() - this.#zero;
  }

  set ms(ms) {
    this.#zero = performance.now() - ms;
  }
}
