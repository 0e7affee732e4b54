package dev.kedge.internal.observe;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.MimeType;

/** Where the page's files are on the class path. Nothing else is served. */
public final class PageFiles implements RuntimeHintsRegistrar {

    private static final String OWN = "dev/kedge/page/";

    /** The build copies the libraries here from their WebJars, so applications do not depend on those. */
    private static final String LIBRARIES = OWN + "lib/";

    static final String PAGE = OWN + "index.html";
    static final Map<String, String> BY_NAME = list();

    private static Map<String, String> list() {
        Map<String, String> files = new HashMap<>();
        List.of(
                        "page.css",
                        "page.js",
                        "dom.js",
                        "model.js",
                        "layout.js",
                        "graph.js",
                        "charts.js",
                        "tables.js",
                        "lineage.js")
                .forEach(name -> files.put(name, OWN + name));
        List.of("cytoscape.min.js", "uPlot.iife.min.js", "uPlot.min.css")
                .forEach(name -> files.put(name, LIBRARIES + name));
        return Map.copyOf(files);
    }

    static MimeType typeOf(String path) {
        String extension = path.substring(path.lastIndexOf('.') + 1);
        return MimeType.valueOf("text/" + (extension.equals("js") ? "javascript" : extension) + ";charset=UTF-8");
    }

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
        hints.resources().registerPattern(OWN + "**");
        new BindingReflectionHintsRegistrar()
                .registerReflectionHints(
                        hints.reflection(), TopologyReport.class, LineageReport.class, RateHistory.Point.class);
    }
}
