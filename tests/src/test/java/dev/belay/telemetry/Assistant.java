package dev.belay.telemetry;

interface Assistant {
    String chat(String message);
}
