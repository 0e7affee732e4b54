package dev.kedge.cookbook;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import java.math.BigDecimal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what each customer owes, from Debezium's changes to a PostgreSQL table of invoices. The connector has
 * {@code value.converter.schemas.enable=false} and {@code decimal.handling.mode=string}.
 */
final class DebeziumChanges {

    private DebeziumChanges() {}

    /** What is left of a deleted row may be its primary key alone. */
    record Invoice(
            long id,
            @Nullable @JsonProperty("customer_id") String customer,
            @Nullable BigDecimal amount) {}

    record Position(long lsn, @JsonProperty("ts_ms") long committedAt) {}

    record Change<T>(
            String op, @Nullable T before, @Nullable T after, Position source) {

        public @Nullable T row() {
            return after == null ? before : after;
        }
    }

    record Latest(long lsn, @Nullable Invoice invoice) {}

    record Owed(@Nullable String customer, BigDecimal amount) {}

    /** The tombstone that follows each delete does not reach the method. */
    @Spout(name = "changes", topics = "shop.public.invoices", key = "row.id", eventTime = "source.committedAt")
    static class Changes {
        @Read
        Change<Invoice> read(Change<Invoice> change) {
            if (change.row() == null) {
                throw new NonRetryableException("The operation '" + change.op() + "' names no row");
            }
            return change;
        }
    }

    /**
     * After a crash, Debezium writes changes again as new records, which only their log position gives away. Comparing
     * with the stored row also makes a second snapshot harmless.
     */
    @Bolt("rows")
    static class Rows {
        @Input(from = "changes")
        void apply(Change<Invoice> change, State<Latest> latest, Emitter<Owed> differences) {
            Latest known = latest.orElse(new Latest(-1, null));
            if (change.source().lsn() < known.lsn()) {
                return;
            }
            latest.set(new Latest(change.source().lsn(), change.after()));
            if (!Objects.equals(known.invoice(), change.after())) {
                emit(known.invoice(), -1, differences);
                emit(change.after(), 1, differences);
            }
        }

        private static void emit(@Nullable Invoice invoice, int sign, Emitter<Owed> differences) {
            if (invoice != null && invoice.amount() != null) {
                differences.emit(new Owed(invoice.customer(), invoice.amount().multiply(BigDecimal.valueOf(sign))));
            }
        }
    }

    @Bolt("owed")
    @Publish(topic = "owed")
    static class Totals {
        @Input(from = "rows", groupBy = "customer")
        Owed add(Owed difference, State<BigDecimal> total) {
            BigDecimal sum = total.orElse(BigDecimal.ZERO).add(difference.amount());
            total.set(sum);
            return new Owed(difference.customer(), sum);
        }
    }
}
