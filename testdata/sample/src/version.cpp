const char *sampleName() { return SAMPLE_NAME; }
