FROM python:3.13-slim
COPY . /src
RUN grep == /src/requirements.txt > /src/pins.txt \
    && pip install --no-cache-dir -c /src/pins.txt "/src[server,postgres]" \
    && useradd --system promptreview \
    && install -d -o promptreview -m 700 /data
USER promptreview
ENV PROMPTREVIEW_DATA=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["promptreview"]
CMD ["serve", "--host", "0.0.0.0"]
