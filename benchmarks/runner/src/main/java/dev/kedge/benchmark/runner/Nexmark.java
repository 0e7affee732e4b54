package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.nexmark.Generator;
import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.benchmark.job.nexmark.Run;
import dev.kedge.benchmark.job.nexmark.StartGate;
import dev.kedge.benchmark.runner.EngineJvm.Engine;
import dev.kedge.benchmark.runner.NexmarkRates.Rate;
import dev.kedge.testbed.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs Nexmark's queries on each engine. An answer that is not the judge's gets no rate. */
record Nexmark(Launcher launcher, Servers servers) {

    /** One at a time, since the threads of many queries at once would starve the compiler. */
    private static final List<Query> WARM_UP = List.of(Query.Q17, Query.Q4, Query.Q5, Query.Q0);

    private static final int WARM_UP_DIVISOR = 5;

    /** Times one query at a time, on the engines in turn. Returns the names of the runs that failed. */
    List<String> measure(String conditions) throws IOException {
        Options options = launcher.options();
        NexmarkInput warmUp = filled(Math.max(Generator.FEWEST_EVENTS, options.events / WARM_UP_DIVISOR));
        NexmarkInput input = filled(options.events);
        NexmarkRates rates = new NexmarkRates(options.queries());
        List<String> failed = new ArrayList<>();
        Map<Engine, EngineJvm> jvms = new EnumMap<>(Engine.class);
        try {
            for (Query query : options.queries()) {
                Table right = input.answerTo(query);
                for (Engine engine : engines()) {
                    String name = "nexmark " + query.id() + ": " + engine.label;
                    try {
                        EngineJvm jvm = jvms.get(engine);
                        if (jvm == null) {
                            jvm = new EngineJvm(
                                    engine,
                                    launcher,
                                    Launcher.JVM_FLAGS,
                                    directory(engine.label + "-from-" + query.id()));
                            jvms.put(engine, jvm);
                            say("nexmark: " + engine.label + " warms up");
                            for (Query first : WARM_UP) {
                                run(jvm, warmUp, List.of(first), warmUp::answerTo);
                            }
                        }
                        Rate rate = run(jvm, input, List.of(query), same -> right);
                        rates.add(query, engine, rate);
                        say(name + " is right, at " + Tables.number(rate.eventsPerSecond()) + " events/s");
                    } catch (IllegalStateException e) {
                        say(name + " failed. " + e.getMessage());
                        failed.add(name);
                        Optional.ofNullable(jvms.remove(engine)).ifPresent(EngineJvm::close);
                    }
                }
                Files.writeString(
                        options.out.resolve("nexmark.md"),
                        "%s%n_%,d events, seed %d; %s_%n"
                                .formatted(rates.toMarkdown(), options.events, options.seed, conditions));
            }
        } finally {
            jvms.values().forEach(EngineJvm::close);
        }
        System.out.println("\n" + rates.toMarkdown());
        return failed;
    }

    /**
     * Runs the queries together, untimed.
     *
     * @throws IllegalStateException if an answer is wrong
     */
    void check() throws IOException {
        NexmarkInput input = filled(launcher.options().events);
        for (Engine engine : engines()) {
            try (EngineJvm jvm =
                    new EngineJvm(engine, launcher, ChildJvm.QUICK_START, directory(engine.label + "-check"))) {
                run(jvm, input, launcher.options().queries(), input::answerTo);
                say("nexmark-check: " + engine.label + "'s answers are right");
            }
        }
    }

    private Rate run(EngineJvm jvm, NexmarkInput input, List<Query> queries, Function<Query, Table> right) {
        boolean kedge = jvm.engine() == Engine.KEDGE;
        // Only committed events close a window, so the last one would otherwise wait up to a second for a commit.
        Entry entry =
                kedge ? kedge(queries).with("kedge.commit-interval", "100ms") : Entry.of("Flink", Entry.Program.FLINK);
        Run run = input.newRun(
                queries, kedge ? servers.database().newDatabase() : "", access -> launcher.properties(entry, access));
        try (Verdict verdict =
                new Verdict(servers.broker().topics(), run, query -> new Answer(right.apply(query), false))) {
            jvm.start(run);
            jvm.awaitStarted();
            if (kedge) {
                verdict.awaitKedge();
            }
            StartGate.Reading reading = jvm.stop();
            verdict.expectRight();
            long end = verdict.lastResultAt();
            return new Rate(
                    input.events() * 1e3 / (end - reading.first()),
                    Math.max(0, end - reading.last()) / 1e3,
                    verdict.results());
        } finally {
            servers.closeDatabase();
        }
    }

    static Entry kedge(List<Query> queries) {
        return Entry.kedge("Kedge")
                // Were a window to wait for this, the run would stall, and not merely seem slow.
                .with("kedge.idle-timeout", "1h")
                .with("spring.datasource.hikari.maximum-pool-size", Math.max(10, 2 * queries.size()));
    }

    private List<Engine> engines() {
        return Stream.of(Engine.values())
                .filter(engine -> launcher.options().only.matcher(engine.label).matches())
                .toList();
    }

    private NexmarkInput filled(long events) {
        NexmarkInput input = new NexmarkInput(servers, new Generator(launcher.options().seed, events));
        input.fill(record -> {});
        return input;
    }

    private Path directory(String name) {
        return launcher.options().out.resolve("nexmark").resolve(name).toAbsolutePath();
    }

    static void say(String news) {
        System.out.printf("%tT %s%n", System.currentTimeMillis(), news);
    }
}
