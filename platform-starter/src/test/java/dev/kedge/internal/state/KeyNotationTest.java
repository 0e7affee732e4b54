package dev.kedge.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.internal.engine.CapturedLog;
import dev.kedge.internal.spi.Warnings;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KeyNotationTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @RegisterExtension
    final CapturedLog log = new CapturedLog(Warnings.class.getName(), Level.WARN);

    record Slot(List<OffsetDateTime> times, Slot next) {}

    record Quote(BigDecimal price, Slot slot, Instant time) {}

    @Spout(name = "quotes", topics = "quotes", key = "time")
    static class Quotes {
        @Read
        Quote read(Quote quote) {
            return quote;
        }
    }

    @Bolt("book")
    static class Book {
        @Input(from = "quotes", groupBy = "price")
        @Idempotent("slot")
        void add(Quote quote) {}
    }

    @Test
    void aKeyWhoseEqualityDependsOnNotationIsWarnedOfAtStartUp() {
        List<String> troubles =
                cluster.start(Quotes.class, Book.class).bean(Warnings.class).troubles();

        assertThat(troubles)
                .satisfiesExactly(
                        price -> assertThat(price).contains("Book#add", "'price'", "12.1 and 12.10"),
                        slot -> assertThat(slot).contains("Book#add", "'slot'", "OffsetDateTime"));
        assertThat(log.messages()).containsAll(troubles);
    }
}
