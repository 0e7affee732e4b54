package dev.kedge.internal.state;

import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.codec.json.StoredJson;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Store;
import java.lang.reflect.Type;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** One application's part of a store, and the forms in which it keeps things there. Thread-safe. */
public final class Storage {

    private static final int HEAP_DIVISOR = 32;

    final JsonCodec json;
    final Ids ids;
    private final Store store;
    private final Scheduler scheduler;
    private final KeyJson keys;
    private final StoredJson<Object> untyped;
    private final String application;
    private final Topology topology;
    private volatile Generations generations = Generations.FIRST;
    private volatile boolean keepsMarks;
    private final Map<String, ValueCache> caches = new ConcurrentHashMap<>();

    public Storage(Store store, String application, Topology topology, JsonCodec json, Scheduler scheduler) {
        this.store = store;
        this.application = storedNameOf(application);
        this.topology = topology;
        this.json = json;
        this.scheduler = scheduler;
        this.ids = new Ids(json);
        this.keys = new KeyJson(json, topology);
        this.untyped = json.stored(Object.class);
    }

    /** As {@link #application} gives it. */
    public static String storedNameOf(String application) {
        return URLEncoder.encode(application, StandardCharsets.UTF_8);
    }

    public Store store() {
        return store;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    /** An empty cache for a run of the bolt, with its share of the heap. */
    ValueCache newCache(String bolt) {
        long bolts = topology.edges().stream()
                .filter(Edge::stateful)
                .map(Edge::target)
                .distinct()
                .count();
        ValueCache cache = new ValueCache(Runtime.getRuntime().maxMemory() / HEAP_DIVISOR / Math.max(1, bolts));
        caches.put(bolt, cache);
        return cache;
    }

    void clearCache(String bolt) {
        Optional.ofNullable(caches.get(bolt)).ifPresent(ValueCache::clear);
    }

    /** As the application declared it. */
    public Topology topology() {
        return topology;
    }

    public KeyJson keys() {
        return keys;
    }

    public ValueJson values(String owner, Type type) {
        return new ValueJson(json, owner, type);
    }

    /** A stored value for people. */
    String legible(String value) {
        return untyped.legible(value);
    }

    /** What keys of a class are known by, if a codec writes them. */
    public Optional<String> describeKey(Class<?> type) {
        return json.stored(type).describeKey();
    }

    /** The name that the application's rows start with. */
    public String application() {
        return application;
    }

    /** The name that a bolt's rows are stored under. It is the same throughout a run. */
    public String nameOf(String bolt) {
        return nameOf(topology.storedNameOf(bolt), generationOf(bolt).number());
    }

    String nameOf(String storedName, int generation) {
        return application + '/' + storedName + Generations.Generation.suffixOf(generation);
    }

    Generations.Generation generationOf(String bolt) {
        return generations.of(topology.storedNameOf(bolt));
    }

    public Generations generations() {
        return generations;
    }

    /** Between runs. */
    void use(Generations next) {
        generations = next;
    }

    /** Whether a reset is under way, which may need marks that are about to expire. */
    public boolean keepsMarks() {
        return keepsMarks;
    }

    void keepMarks(boolean keep) {
        keepsMarks = keep;
    }

    public Namespace namespace(String bolt, Namespace.Kind kind) {
        return new Namespace(nameOf(bolt), kind);
    }
}
