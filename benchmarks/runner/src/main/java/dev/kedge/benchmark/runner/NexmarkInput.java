package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Trial;
import dev.kedge.benchmark.job.nexmark.Generator;
import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.benchmark.job.nexmark.Run;
import dev.kedge.testbed.Topics;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** One stream of events: its topic, which is empty until it is filled, and the judge that holds the same events. */
final class NexmarkInput {

    static final int PARTITIONS = 4;

    /** The events are dated long ago, so the broker would soon delete them. */
    private static final Map<String, String> KEPT = Map.of("retention.ms", "-1", "flush.messages", "50000");

    private final Servers servers;
    private final Generator generator;
    private final String topic = Topics.uniqueName("nexmark");
    private final Judge judge;

    NexmarkInput(Servers servers, Generator generator) {
        this.servers = servers;
        this.generator = generator;
        judge = new Judge(servers.judgesDatabase().newDatabase(), generator);
        servers.broker().topics().create(topic, PARTITIONS, KEPT);
    }

    void fill(LongConsumer beforeEach) {
        servers.fill(topic, generator.backlog(PARTITIONS), PARTITIONS, beforeEach);
    }

    long events() {
        return generator.events();
    }

    Table answerTo(Query query) {
        return judge.answerTo(query);
    }

    /** With a new group, and an empty topic for each query's results. */
    Run newRun(List<Query> queries, String jdbcUrl, Function<Trial.Servers, Map<String, String>> properties) {
        String kafka = servers.broker().bootstrapServers();
        Trial.Servers access =
                new Trial.Servers(kafka, topic, PARTITIONS, Topics.uniqueName("benchmark"), jdbcUrl, Map.of());
        Run run = new Run(queries, access, properties.apply(access));
        queries.forEach(query ->
                servers.broker().topics().create(run.resultsTopic(query), PARTITIONS, Servers.DATED_BY_BROKER));
        return run;
    }
}
