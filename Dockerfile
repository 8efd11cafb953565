FROM python:3.12-slim

COPY constraints.txt pyproject.toml README.md LICENSE /source/
COPY kde_core /source/kde_core
COPY service /source/service
COPY worker /source/worker
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -r /source \
    && useradd --create-home --uid 1000 parzen

USER parzen
WORKDIR /home/parzen
# Compiled for the processor that builds the image. On another kind, a worker compiles again as it starts.
RUN python -c "from worker.warmth import warm; warm()"

EXPOSE 8000
ENTRYPOINT ["parzen"]
CMD ["api", "--host", "0.0.0.0"]
