package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.nexmark.Generator;
import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.benchmark.job.nexmark.Run;
import dev.kedge.benchmark.runner.EngineJvm.Engine;
import dev.kedge.testbed.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** All the queries in one application, with {@code distributed} on, in two replicas of which one is killed midway. */
record NexmarkKill(Launcher launcher, Servers servers) {

    private static final int REPLICAS = 2;

    /** Among some hundreds of busy threads, the optimizing compiler gets too little time to be of use. */
    private static final List<String> JVM_FLAGS = List.of(
            "-XX:+UseParallelGC", "-Xms512m", "-Xmx3g", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=160m");

    /** @throws IllegalStateException if an answer is wrong */
    void run() throws IOException {
        Options options = launcher.options();
        Topics topics = servers.broker().topics();
        NexmarkInput input = new NexmarkInput(servers, new Generator(options.seed, options.events));
        List<Query> queries = options.queries();
        Entry entry = Nexmark.kedge(queries)
                .with("kedge.distributed", true)
                .with("kedge.hops.partitions", NexmarkInput.PARTITIONS)
                // The survivor would otherwise wait 45 s for the partitions.
                .with("spring.kafka.consumer.properties.session.timeout.ms", 10_000)
                .with("spring.kafka.consumer.properties.heartbeat.interval.ms", 1_000);
        Run run = input.newRun(queries, servers.database().newDatabase(), access -> launcher.properties(entry, access));
        ScheduledExecutorService reporter = Executors.newSingleThreadScheduledExecutor();
        try (EngineJvm survivor = start("survivor", run);
                EngineJvm victim = start("victim", run);
                Verdict verdict = new Verdict(topics, run, query -> new Answer(input.answerTo(query), true))) {
            survivor.awaitStarted();
            victim.awaitStarted();
            if (!Verdict.await(() -> membersWithPartitions(topics, verdict.group()) == REPLICAS, () -> 0)) {
                throw new IllegalStateException("The replicas did not share the topic");
            }
            Nexmark.say("nexmark-kill: both replicas have partitions");
            var unused = reporter.scheduleAtFixedRate(
                    () -> Nexmark.say("nexmark-kill: %,d events are committed".formatted(verdict.committed())),
                    10,
                    10,
                    TimeUnit.SECONDS);
            // The rest is written only after the kill, so that the kill cannot come too late however fast they are.
            long writtenBefore = options.events * 3 / 4;
            input.fill(record -> {
                if (record == writtenBefore) {
                    killMidway(victim, verdict);
                }
            });
            verdict.awaitKedge();
            survivor.stop();
            verdict.expectRight();
            Nexmark.say("nexmark-kill: the answers of %d queries to %,d events are right"
                    .formatted(queries.size(), options.events));
        } finally {
            reporter.shutdownNow();
            servers.closeDatabase();
        }
    }

    private void killMidway(EngineJvm victim, Verdict verdict) {
        if (!Verdict.await(() -> verdict.committed() >= launcher.options().events / 2, verdict::committed)) {
            throw new IllegalStateException("Kedge stalled after %,d events".formatted(verdict.committed()));
        }
        if (!victim.isAlive()) {
            throw new IllegalStateException("A replica ended before it was killed. See " + victim.logFile());
        }
        victim.kill();
        Nexmark.say("nexmark-kill: killed a replica after %,d events".formatted(verdict.committed()));
    }

    private EngineJvm start(String name, Run run) throws IOException {
        Path directory = launcher.options().out.resolve("nexmark").resolve(name).toAbsolutePath();
        EngineJvm jvm = new EngineJvm(Engine.KEDGE, launcher, JVM_FLAGS, directory);
        jvm.start(run);
        return jvm;
    }

    /** 0 until the group exists. */
    private static long membersWithPartitions(Topics topics, String group) {
        return topics.admin()
                .describeConsumerGroups(List.of(group))
                .all()
                .toCompletionStage()
                .thenApply(groups -> groups.values().stream()
                        .flatMap(description -> description.members().stream())
                        .filter(member -> !member.assignment().topicPartitions().isEmpty())
                        .count())
                .exceptionally(unknown -> 0L)
                .toCompletableFuture()
                .join();
    }
}
