package dev.belay.telemetry;

import dev.langchain4j.service.TokenStream;

interface Streaming {
    TokenStream chat(String message);
}
