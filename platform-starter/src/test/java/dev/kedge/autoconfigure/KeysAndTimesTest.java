package dev.kedge.autoconfigure;

import static dev.kedge.autoconfigure.Applications.bare;
import static dev.kedge.autoconfigure.Applications.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.autoconfigure.Applications.Journal;
import dev.kedge.internal.scheduler.VirtualScheduler;
import dev.kedge.internal.spi.Warnings;
import java.time.Duration;
import java.time.Instant;
import java.util.Currency;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** Keys and event times that are read from a spout's fields, in a running topology. */
@SuppressWarnings("unused") // Kedge calls the handlers.
class KeysAndTimesTest {

    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    record Price(Currency currency) {}

    record Sale(Price price, long count, double fraction, Instant time) {}

    abstract static class Sales implements Source<Sale> {
        private final Journal journal;

        Sales(Journal journal) {
            this.journal = journal;
        }

        @Override
        public void next(SourceEmitter<Sale> out) {
            String line = journal.toEmit.poll();
            if (line != null) {
                String[] words = line.split(" ", -1);
                double number = Double.parseDouble(words[1]);
                out.emit(new Sale(new Price(Currency.getInstance(words[0])), (long) number, number, NOW), line);
            }
        }

        @Override
        public void fail(Object messageId, Throwable cause) {
            journal.failed.put(messageId, cause);
        }
    }

    @Spout(name = "sales", eventTime = "count", eventTimeUnit = TimeUnit.SECONDS)
    static class InSeconds extends Sales {
        InSeconds(Journal journal) {
            super(journal);
        }
    }

    @Spout(name = "sales", eventTime = "fraction", eventTimeUnit = TimeUnit.SECONDS)
    static class InFractions extends Sales {
        InFractions(Journal journal) {
            super(journal);
        }
    }

    @Spout(name = "sales", eventTime = "count")
    static class Undeclared extends Sales {
        Undeclared(Journal journal) {
            super(journal);
        }
    }

    @Spout(name = "sales", eventTime = "time", eventTimeUnit = TimeUnit.SECONDS)
    static class UnitOfAnInstant extends Sales {
        UnitOfAnInstant(Journal journal) {
            super(journal);
        }
    }

    @Bolt("times")
    record Times(Journal journal) {
        @Input(from = "sales")
        void take(Tuple tuple) {
            journal.seen.add(tuple.eventTime());
        }
    }

    @Bolt("totals")
    @Windowed(size = "1m")
    record Totals(Journal journal) {
        @Input(from = "sales", groupBy = "price.currency")
        void add(Sale sale, State<Integer> count) {
            count.set(count.orElse(0) + 1);
        }

        @WindowEnd
        void close(Pane<Currency, Integer> pane) {
            journal.seen.add(pane.key().getNumericCode() + " " + pane.start() + " " + pane.value());
        }
    }

    private static ApplicationContextRunner application(Class<?>... components) {
        return bare().withBean(Journal.class)
                .withBean(VirtualScheduler.class, () -> new VirtualScheduler(1, NOW.plusSeconds(30)))
                .withUserConfiguration(components);
    }

    private static List<String> warnings(ApplicationContext context) {
        return context.getBean(Warnings.class).troubles();
    }

    @Test
    void aWindowOfSecondsByANestedCurrencyClosesWithItsKeys() {
        application(InSeconds.class, Totals.class)
                .withConfiguration(AutoConfigurations.of(KedgeStateAutoConfiguration.class))
                .withPropertyValues("kedge.state.store=memory")
                .run(context -> {
                    Journal journal = send(context, "EUR 1893456001", "USD 1893456002", "EUR 1893456003", "EUR 9e18");
                    context.getBean(VirtualScheduler.class).advance(Duration.ofMinutes(3));

                    assertThat(journal.seen).containsExactlyInAnyOrder("978 " + NOW + " 2", "840 " + NOW + " 1");
                    assertThat(journal.failed.get("EUR 9e18")).hasMessageContaining("out of range");
                    assertThat(warnings(context)).isEmpty();
                });
    }

    @Test
    void aFractionOfASecondKeepsItsMilliseconds() {
        application(InFractions.class, Times.class)
                .run(context ->
                        assertThat(send(context, "EUR 1893456000.001").seen).containsExactly(NOW.plusMillis(1)));
    }

    @Test
    void aTimeInAnotherUnitIsNamedOnceWithTheUnitThatWouldFit() {
        for (List<String> wrong : List.of(
                List.of("1893456000", "year 1970", "TimeUnit.SECONDS"),
                List.of("1893456000000000", "year 61971", "TimeUnit.MICROSECONDS"))) {
            application(Undeclared.class, Times.class).run(context -> {
                send(context, "EUR 1893456000000");
                assertThat(warnings(context)).isEmpty();

                send(context, "EUR " + wrong.get(0), "EUR 0");
                assertThat(warnings(context))
                        .singleElement()
                        .asString()
                        .contains("'count'", wrong.get(1), wrong.get(2));
            });
        }
    }

    @Test
    void aUnitForWhatIsNoNumberStopsStartUp() {
        application(UnitOfAnInstant.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("eventTimeUnit is for"));
    }
}
