package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Backlog;
import dev.kedge.benchmark.job.Database;
import dev.kedge.benchmark.job.Figures;
import dev.kedge.benchmark.job.Job;
import dev.kedge.benchmark.job.Metric;
import dev.kedge.benchmark.job.Trial;
import dev.kedge.benchmark.job.nexmark.Generator;
import dev.kedge.testbed.DatabaseProduct;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;

/** The command. It writes the report again after each contender, and goes on after one that fails. */
@Command(name = "benchmarks/run", description = "Runs workloads on Kedge and on its peers, and checks their answers.")
public final class Benchmarks implements Callable<Integer> {

    private static final String SOAK = "soak";
    private static final String NEXMARK = "nexmark";
    private static final String NEXMARK_CHECK = "nexmark-check";
    private static final String NEXMARK_KILL = "nexmark-kill";
    private static final List<Workload> ALL = Stream.concat(Workloads.standard().stream(), Workloads.growth().stream())
            .toList();

    @Mixin
    private final Options options = new Options();

    private final Launcher launcher = new Launcher(Path.of(System.getProperty("kedge.benchmarks", ".")), options);
    private final List<String> failed = new ArrayList<>();

    private Benchmarks() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmarks())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        if (options.repeats < 1 || options.jvms < 1 || options.scale <= 0) {
            throw new ParameterException(new CommandLine(this), "--repeats, --jvms and --scale must be more than 0");
        }
        if (options.events < Generator.FEWEST_EVENTS) {
            throw new ParameterException(new CommandLine(this), "--events must be at least " + Generator.FEWEST_EVENTS);
        }
        if (options.kedge != null && !Files.exists(options.kedge)) {
            throw new ParameterException(new CommandLine(this), "--kedge: there is no " + options.kedge);
        }
        List<Workload> chosen = options.names.isEmpty()
                ? Workloads.standard()
                : options.names.stream().flatMap(this::named).toList();
        if (options.database != DatabaseProduct.POSTGRESQL) {
            options.out = options.out.resolve(options.database.id());
        }
        Files.createDirectories(options.out);
        Servers servers = new Servers(options.database);
        Runtime.getRuntime().addShutdownHook(new Thread(servers::close, "close-servers"));
        for (Workload workload : chosen) {
            run(workload, servers);
        }
        if (options.names.contains(SOAK)) {
            new Soak(launcher, servers).run();
        }
        if (options.names.contains(NEXMARK_CHECK)) {
            new Nexmark(launcher, servers).check();
        }
        if (options.names.contains(NEXMARK)) {
            failed.addAll(new Nexmark(launcher, servers).measure(conditions("one run of each query")));
        }
        if (options.names.contains(NEXMARK_KILL)) {
            new NexmarkKill(launcher, servers).run();
        }
        System.out.println("The results are in " + options.out);
        failed.forEach(name -> System.out.println("FAILED: " + name));
        return failed.isEmpty() ? 0 : 1;
    }

    private Stream<Workload> named(String name) {
        List<Workload> found = name.equals("growth")
                ? Workloads.growth()
                : ALL.stream().filter(workload -> workload.name().equals(name)).toList();
        if (found.isEmpty()
                && !List.of(SOAK, NEXMARK, NEXMARK_CHECK, NEXMARK_KILL).contains(name)) {
            throw new ParameterException(new CommandLine(this), "There is no workload named '" + name + "'");
        }
        return found.stream();
    }

    private void run(Workload workload, Servers servers) throws IOException {
        Results results = Results.none(conditions(
                "%d JVMs of %d repeats at scale %s".formatted(options.jvms, options.repeats, options.scale)));
        for (int turn = 1; turn <= options.jvms; turn++) {
            runInTurn(workload, servers, results, turn);
        }
        System.out.println("\n" + Tables.of(workload, results));
    }

    private void runInTurn(Workload workload, Servers servers, Results results, int turn) throws IOException {
        int position = 0;
        for (Entry listed : workload.entries()) {
            Path directory = options.out.resolve(workload.name()).resolve(++position + "-" + turn);
            if (!isChosen(listed)) {
                continue;
            }
            String name = workload.name() + ": " + listed.label();
            System.out.printf("%tT %s%n", System.currentTimeMillis(), name);
            try {
                results.add(listed, measure(workload.job(), listed, servers, directory.toAbsolutePath()));
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
                failed.add(name);
            }
            servers.closeDatabase();
            results.writeTo(fileOf(workload));
            report();
        }
    }

    /** The peers either have no database, or speak PostgreSQL's SQL. */
    private boolean isChosen(Entry entry) {
        return options.only.matcher(entry.label()).matches()
                && (options.database == DatabaseProduct.POSTGRESQL || entry.program() == Entry.Program.KEDGE);
    }

    private Figures measure(Job.Kind job, Entry listed, Servers servers, Path directory) throws IOException {
        Entry scaled = listed.sized(options.scaled(listed.size()));
        Backlog backlog = job.backlog(scaled.size(), scaled.partitions()).orElse(null);
        if (backlog == null) {
            return launcher.run(job, listed, Trial.Servers.NONE, directory);
        }
        Trial.Servers access = servers.prepare(job, scaled.fed() ? Backlog.EMPTY : backlog, scaled.partitions());
        if (!job.keepsState() || backlog.isEmpty()) {
            return launcher.run(job, scaled, access, directory);
        }
        Database database = new Database(access.jdbcUrl());
        long empty = database.bytes();
        try (Feeder unused = scaled.fed() ? new Feeder(servers, access, backlog) : null) {
            Figures figures = launcher.run(job, scaled, access, directory);
            figures.add(Metric.GROWTH, (double) (database.bytes() - empty) / backlog.records());
            return figures;
        }
    }

    /** Covers every workload that has a result in the directory, each from its latest run. */
    private void report() throws IOException {
        StringBuilder text = new StringBuilder();
        Chart chart = new Chart();
        for (Workload workload : ALL) {
            Results.read(fileOf(workload)).ifPresent(results -> {
                text.append(Tables.of(workload, results)).append("\n_" + results.conditions() + "_\n\n");
                if (workload.isAgainstPeers()) {
                    chart.add(workload, results);
                }
            });
        }
        Files.writeString(options.out.resolve("results.md"), text);
        Files.writeString(options.out.resolve("benchmarks.svg"), chart.toSvg());
    }

    private Path fileOf(Workload workload) {
        return options.out.resolve(workload.name() + ".json");
    }

    private String conditions(String size) {
        return "%s; %d cores; Java %s with %s; %s; Kedge from %s, on %s; other settings: %s"
                .formatted(
                        Instant.now().truncatedTo(ChronoUnit.MINUTES),
                        Runtime.getRuntime().availableProcessors(),
                        Runtime.version(),
                        String.join(" ", Launcher.JVM_FLAGS),
                        size,
                        options.kedge == null ? "this tree" : options.kedge,
                        options.database,
                        options.settings.isEmpty() ? "none" : options.settings);
    }
}
