package dev.kedge.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.zaxxer.hikari.HikariDataSource;
import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.RetryLaterException;
import dev.kedge.RetryPolicy;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.Database;
import dev.kedge.internal.state.store.JdbcStore;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.testbed.PostgresServer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;

/** G10, for maps. Each record is a script that the handler runs on its map. */
class StateMapTest {

    private final Scripts scripts = new Scripts();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(Scripts.class, scripts);

    private int entriesRead;
    private int rowsWritten;

    interface Script {
        @Nullable
        Object run(StateMap<String, Long> map, State<Long> state);
    }

    static class Scripts {
        final List<Script> all = new ArrayList<>();
    }

    @Bolt("maps")
    @Publish(topic = "answers")
    @RetryPolicy(attempts = 2, backoff = "1ms")
    static class Maps {
        private final Scripts scripts;

        Maps(Scripts scripts) {
            this.scripts = scripts;
        }

        @Input(from = "orders", groupBy = "merchantId")
        String run(Order order, StateMap<String, Long> map, State<Long> state) {
            return String.valueOf(scripts.all.get((int) order.amount()).run(map, state));
        }
    }

    private void send(Script script) {
        cluster.topic("orders").send(Shop.order("o", "m", scripts.all.size()));
        scripts.all.add(script);
    }

    private String answerTo(Script script) {
        send(script);
        cluster.runFor(5);
        List<String> answers = cluster.published("answers", String.class);
        return answers.isEmpty() ? "none" : answers.get(answers.size() - 1);
    }

    private static Script filling(int from, int to) {
        return (map, state) -> {
            IntStream.range(from, to).forEach(i -> map.put("%06d".formatted(i), (long) i));
            return null;
        };
    }

    /** What a map must behave like. */
    private record Model(NavigableMap<String, Long> map) implements StateMap<String, Long> {
        @Override
        public Optional<Long> get(String key) {
            return Optional.ofNullable(map.get(key));
        }

        @Override
        public void put(String key, Long value) {
            map.put(key, value);
        }

        @Override
        public void remove(String key) {
            map.remove(key);
        }

        @Override
        public void clear() {
            map.clear();
        }

        @Override
        public Stream<Map.Entry<String, Long>> entries() {
            return new TreeMap<>(map).entrySet().stream();
        }

        @Override
        public Stream<Map.Entry<String, Long>> entries(String from, String to) {
            return entries()
                    .filter(entry -> entry.getKey().compareTo(from) >= 0
                            && entry.getKey().compareTo(to) < 0);
        }
    }

    private static Script randomScript(long seed) {
        return (map, state) -> {
            Random random = new Random(seed);
            // Among them are prefixes of each other, NUL, and halves of surrogate pairs.
            Supplier<String> key = () -> random.ints(random.nextInt(5), 0, 5)
                    .mapToObj(i -> "a\0\u00e9\ud83d\uffff".substring(i, i + 1))
                    .collect(Collectors.joining());
            List<Object> seen = new ArrayList<>();
            for (int steps = random.nextInt(8); steps > 0; steps--) {
                int choice = random.nextInt(200);
                if (choice < 90) {
                    random.longs(random.nextInt(6)).forEach(value -> map.put(key.get(), value));
                } else if (choice < 115) {
                    map.remove(key.get());
                } else if (choice < 160) {
                    seen.add(map.get(key.get()));
                } else if (choice < 190) {
                    seen.add(map.entries(key.get(), key.get())
                            .limit(random.nextInt(40))
                            .toList());
                } else if (choice < 196) {
                    seen.add(map.entries().toList());
                } else if (choice < 199) {
                    map.entries(key.get(), key.get()).forEach(entry -> map.remove(entry.getKey()));
                } else {
                    map.clear();
                }
            }
            return seen;
        };
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void itBehavesAsASortedMapThroughThrowsFailedCommitsAndRestarts(long seed) {
        behavesAsASortedMap(seed, 1_500);
    }

    @Test
    @EnabledIf("dev.kedge.testbed.PostgresServer#available")
    void soItDoesOnPostgres() {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(PostgresServer.shared().newDatabase());
            cluster.store = new JdbcStore(new Database(pool, new Database.Options(true, false, false)));
            behavesAsASortedMap(5, 500);
            cluster.close();
        }
    }

    private void behavesAsASortedMap(long seed, int calls) {
        Random random = new Random(seed);
        Cluster.Replica shop = cluster.start(Orders.class, Maps.class);
        cluster.fault = (replica, call) -> {
            boolean fails =
                    List.of("write", "entries").contains(call.getMethod().getName()) && random.nextInt(40) == 0;
            Object result = fails && random.nextBoolean() ? null : count(call);
            if (fails) {
                throw new RetryLaterException("The answer was lost");
            }
            return result;
        };
        Model model = new Model(new TreeMap<>());
        List<String> expected = new ArrayList<>();
        for (int i = 0; i < calls; i++) {
            Script script = randomScript(random.nextLong());
            AtomicBoolean throwsOnce = new AtomicBoolean(random.nextInt(50) == 0);
            expected.add(i + " " + script.run(model, null));
            int number = i;
            send((map, state) -> {
                Object seen = script.run(map, state);
                if (throwsOnce.getAndSet(false)) {
                    throw new IllegalStateException("after its changes");
                }
                return number + " " + seen;
            });
            if (random.nextInt(10) == 0) {
                cluster.runFor(5);
            }
            if (random.nextInt(200) == 0) {
                shop.restart();
            }
        }
        cluster.runFor(300);

        assertThat(cluster.published("answers", String.class).stream().distinct())
                .containsExactlyElementsOf(expected);
        assertThat(entriesRead).as("entries read from the table").isGreaterThan(1_000);
    }

    private Object count(MethodInvocation call) throws Throwable {
        Object result = call.proceed();
        if (call.getMethod().getName().equals("entries")) {
            entriesRead += ((List<?>) result).size();
        } else if (call.getMethod().getName().equals("write") && call.getArguments()[0] instanceof Changes changes) {
            rowsWritten += changes.updates().size()
                    + changes.maps().stream()
                            .mapToInt(map -> map.entries().size())
                            .sum();
        }
        return result;
    }

    @Test
    void aCallCostsTheSameInAMapOfHundredsAsInOneOfTensOfThousands() {
        cluster.start(Orders.class, Maps.class);
        cluster.fault = (replica, call) -> count(call);
        List<List<Integer>> costs = new ArrayList<>();

        for (int size : List.of(300, 30_000)) {
            answerTo(filling(0, size));
            entriesRead = 0;
            rowsWritten = 0;
            assertThat(answerTo((map, state) -> {
                        map.put("new", map.get("000100").orElseThrow());
                        map.remove("000200");
                        return map.entries("000050", "999999").limit(2).toList();
                    }))
                    .isEqualTo("[000050=50, 000051=51]");
            costs.add(List.of(entriesRead, rowsWritten));
        }

        assertThat(costs.get(1)).isEqualTo(costs.get(0)).allMatch(cost -> cost > 0 && cost < 100);
    }

    @Test
    void aHandlerThatCatchesAFailedReadIsCalledAgain() {
        cluster.start(Orders.class, Maps.class);
        answerTo(filling(0, 100));
        AtomicBoolean down = new AtomicBoolean(true);
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("entries") && down.getAndSet(false)) {
                throw new RetryLaterException("The database is down");
            }
            return call.proceed();
        };

        assertThat(answerTo((map, state) -> {
                    try {
                        return map.get("000007").orElseThrow();
                    } catch (RuntimeException swallowed) {
                        return "missing";
                    }
                }))
                .isEqualTo("7");
    }

    @Test
    void aValueThatRestsOnAnEmptyMapIsNotWrittenOnceAnotherReplicaHasFilledIt() {
        cluster.start(Orders.class, Maps.class);
        answerTo(filling(0, 1));
        Namespace maps = new Namespace("shop/maps", Namespace.Kind.MAP);
        StateRow filled = cluster.store.rows(maps, null, 1).get(0);
        answerTo((map, state) -> {
            map.clear();
            return null;
        });

        assertThat(answerTo((map, state) -> {
                    state.set(map.entries().count());
                    cluster.store.put(maps, filled);
                    return state.orElse(-1L);
                }))
                .isEqualTo("1");
    }

    @Test
    void aTimerLeavesTheMapAlone() {
        cluster.start(Orders.class, Maps.class);
        answerTo((map, state) -> {
            state.set(1L);
            state.expireAt(Cluster.START.plusSeconds(5));
            return filling(0, 1).run(map, state);
        });
        cluster.runFor(100);

        assertThat(answerTo((map, state) -> state.get() + " " + map.entries().toList()))
                .isEqualTo("Optional.empty [000000=0]");
    }

    @Test
    void misuseIsLoud() {
        cluster.start(Orders.class, Maps.class);
        List<StateMap<String, Long>> kept = new ArrayList<>();

        answerTo((map, state) -> kept.add(map));
        answerTo((map, state) -> map.get("x".repeat(1_001)));
        answerTo((map, state) -> map.get(null));
        answerTo((map, state) -> {
            map.put("k", null);
            return null;
        });

        assertThatIllegalStateException()
                .isThrownBy(() -> kept.get(0).get("k"))
                .withMessageContaining("after its call was over");
        assertThat(cluster.topic("orders").deadLetters())
                .map(Throwable::getMessage)
                .containsExactly(
                        "'maps' used a StateMap key of 1001 characters; the limit is 1000",
                        "A StateMap cannot have the key null",
                        "A StateMap cannot hold null; call remove() instead");
    }

    record Cell(int row, String column) {}

    @Bolt("numbers")
    @Publish(topic = "answers")
    static class Numbers {
        @Input(from = "orders", groupBy = "merchantId")
        String run(Order order, StateMap<Long, Instant> map) {
            map.put(order.amount(), order.time());
            return map.entries(Long.MIN_VALUE, 256L)
                    .map(Map.Entry::getKey)
                    .toList()
                    .toString();
        }
    }

    @Bolt("cells")
    @Publish(topic = "cells")
    static class Cells {
        @Input(from = "orders", groupBy = "merchantId")
        long run(Order order, StateMap<Cell, Long> map) {
            Cell cell = new Cell(Long.signum(order.amount()), "a");
            map.put(cell, map.get(cell).orElse(0L) + 1);
            return (order.amount() == 0 ? map.entries(cell, cell) : map.entries())
                    .mapToLong(Map.Entry::getValue)
                    .max()
                    .orElseThrow();
        }
    }

    @Test
    void numbersAreInOrderAndOtherKeysCompareByContentButHaveNoRanges() {
        cluster.start(Orders.class, Numbers.class, Cells.class);

        LongStream.of(255, -1, 256, Long.MIN_VALUE, 3, 0)
                .forEach(amount -> cluster.topic("orders").send(Shop.order("o", "m", amount)));
        cluster.runFor(1);

        assertThat(cluster.published("answers", String.class))
                .last()
                .isEqualTo("[" + Long.MIN_VALUE + ", -1, 0, 3, 255]");
        assertThat(cluster.published("cells", Long.class)).containsExactly(1L, 1L, 2L, 2L, 3L);
        assertThat(cluster.topic("orders").deadLetters())
                .singleElement()
                .asString()
                .contains("have no order");
    }

    @EnableResilientMethods(proxyTargetClass = true)
    @Bolt("retried")
    @Publish(topic = "answers")
    static class Retried {
        private int calls;

        @Input(from = "orders", groupBy = "merchantId")
        @Retryable(delay = 0)
        public String run(Order order, StateMap<Integer, String> map) {
            map.put(++calls, order.orderId());
            if (calls == 2) {
                map.remove(1);
                throw new IllegalStateException("after its changes");
            }
            return map.entries().toList().toString();
        }
    }

    @Test
    void anAdviceThatCallsAgainFindsTheMapAsItWas() {
        cluster.start(Orders.class, Retried.class);

        cluster.topic("orders").send(Shop.order("a", "m", 0), Shop.order("b", "m", 0));
        cluster.runFor(1);

        assertThat(cluster.published("answers", String.class)).containsExactly("[1=a]", "[1=a, 3=b]");
    }
}
