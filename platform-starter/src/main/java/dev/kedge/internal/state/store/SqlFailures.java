package dev.kedge.internal.state.store;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.spi.SqlError;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What a failure of the database means for the store. */
public final class SqlFailures {

    private SqlFailures() {}

    public static boolean isUnreachable(Throwable failure) {
        SqlError error = SqlError.of(failure);
        return error == SqlError.UNAVAILABLE || error == SqlError.OTHER_SESSION;
    }

    /** The failure is not its cause: a handler that lists SQL exceptions as fatal means its own, not the store's. */
    public static RetryLaterException outage(RuntimeException failure) {
        RetryLaterException outage = new RetryLaterException("The state store is unavailable: " + reason(failure));
        outage.addSuppressed(failure);
        return outage;
    }

    /** An outage, unless the caller has made its own transaction unusable, as it would on every retry. */
    static RuntimeException inCallersTransaction(RuntimeException failure) {
        SqlError error = SqlError.of(failure);
        if (error == SqlError.ABORTED) {
            return new IllegalStateException(
                    "Kedge cannot use this transaction, because an earlier statement in it failed. Let that exception"
                            + " through, or avoid it, as with 'on conflict do nothing'",
                    failure);
        }
        if (error == SqlError.READ_ONLY && TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            // As its cause, the failure would pass for that of a demoted primary.
            RuntimeException misuse =
                    new IllegalStateException("Kedge cannot write in this transaction, because it is read-only");
            misuse.addSuppressed(failure);
            return misuse;
        }
        return outage(failure);
    }

    static String reason(RuntimeException failure) {
        Throwable named = failure instanceof UnusableStoreException
                ? failure
                : NestedExceptionUtils.getMostSpecificCause(failure);
        return String.valueOf(named.getMessage());
    }
}
