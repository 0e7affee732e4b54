package dev.kedge.internal.observe;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.MimeType;

/** Where the page's files are on the class path. Nothing else is served. */
public final class PageFiles implements RuntimeHintsRegistrar {

    private static final String OWN = "dev/kedge/page/";

    /** The build copies the libraries here from their WebJars, so applications do not depend on those. */
    private static final String LIBRARIES = OWN + "lib/";

    static final String PAGE = OWN + "index.html";

    /** By their paths below the endpoint's. */
    static final Map<String, String> BY_PATH = list();

    private static Map<String, String> list() {
        Map<String, String> files = new HashMap<>(Map.of("ui", OWN + "redirect.html", "ui/page.css", OWN + "page.css"));
        List.of(
                        "api",
                        "charts",
                        "details",
                        "dialog",
                        "dom",
                        "forms",
                        "graph",
                        "layout",
                        "letters",
                        "lineage",
                        "model",
                        "operations",
                        "page",
                        "pager",
                        "reset",
                        "state",
                        "summary",
                        "tables")
                .forEach(name -> files.put("ui/" + name + ".js", OWN + name + ".js"));
        List.of("cytoscape.min.js", "uPlot.iife.min.js", "uPlot.min.css")
                .forEach(name -> files.put("ui/" + name, LIBRARIES + name));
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
                        hints.reflection(),
                        TopologyReport.class,
                        LineageReport.class,
                        RateHistory.Point.class,
                        LetterRequests.Page.class,
                        StateRequests.Page.class);
        hints.reflection().registerTypeIfPresent(classLoader, CsrfTokens.TYPE, MemberCategory.INVOKE_PUBLIC_METHODS);
    }
}
