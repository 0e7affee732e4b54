package dev.kedge.internal.state;

import dev.kedge.internal.spi.StoreWaits;
import dev.kedge.internal.spi.Undoable;
import dev.kedge.internal.state.store.SqlFailures;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The transaction of a {@code @Transactional} handler, opened around its proxy, which then joins it. Unlike the proxy's
 * own, it is rolled back on any throw.
 */
public record CallTransaction(PlatformTransactionManager manager, TransactionDefinition definition) {

    private static final Logger LOG = LoggerFactory.getLogger(CallTransaction.class);

    interface Body {
        void run() throws Throwable;
    }

    void run(Body body) throws Throwable {
        TransactionStatus status = orOutage(() -> manager.getTransaction(definition));
        try {
            withSavepoints(status, body);
        } catch (Throwable failure) {
            try {
                StoreWaits.during(() -> {
                    manager.rollback(status);
                    return status;
                });
            } catch (RuntimeException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
        orOutage(() -> {
            manager.commit(status);
            return status;
        });
    }

    /** Offers the transaction to the advice of the handler's proxy, which runs on this thread. */
    private static void withSavepoints(TransactionStatus status, Body body) throws Throwable {
        Object outer = TransactionSynchronizationManager.unbindResourceIfPossible(Undoable.class);
        TransactionSynchronizationManager.bindResource(Undoable.class, (Undoable) () -> savepointIn(status));
        try {
            body.run();
        } finally {
            TransactionSynchronizationManager.unbindResource(Undoable.class);
            if (outer != null) {
                TransactionSynchronizationManager.bindResource(Undoable.class, outer);
            }
        }
    }

    /**
     * Going back to it also clears the rollback-only mark that the failed call left. Where that cannot be done, as with
     * JPA, the mark stays and fails the commit, and the whole attempt is retried.
     */
    private static Runnable savepointIn(TransactionStatus status) {
        Object savepoint;
        try {
            savepoint = status.createSavepoint();
        } catch (TransactionException unsupportedOrSpoilt) {
            return () -> {};
        }
        int callbacks = callbackCount();
        return () -> {
            // What the failed call registered, such as an event for after the commit, cannot be taken back.
            if (callbackCount() == callbacks) {
                try {
                    status.rollbackToSavepoint(savepoint);
                } catch (TransactionException e) {
                    LOG.debug("The rollback to a savepoint failed, and so will the commit", e);
                }
            }
        };
    }

    private static int callbackCount() {
        return TransactionSynchronizationManager.isSynchronizationActive()
                ? TransactionSynchronizationManager.getSynchronizations().size()
                : 0;
    }

    private static TransactionStatus orOutage(Supplier<TransactionStatus> action) {
        try {
            return StoreWaits.during(action);
        } catch (RuntimeException e) {
            throw SqlFailures.isUnreachable(e) ? SqlFailures.outage(e) : e;
        }
    }
}
