package dev.kedge.internal.state.store;

/** A condition of some {@link Changes} does not hold. Thrown, so that the transaction is rolled back. */
final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refused() {
        super(null, null, false, false);
    }
}
